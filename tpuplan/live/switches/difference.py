"""What one switch must do: from what it holds, what the plan wants, and what is ours."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tpuplan.model.applied import Owned, Running
from tpuplan.model.circuit import Pair
from tpuplan.model.fleet import Fibre, Pod
from tpuplan.model.live_table import LiveTable
from tpuplan.model.plan import Slice
from tpuplan.text.names import fold
from tpuplan.topology.cube import SIDES, chip_number, face_chip


class Tenants:
    """The planned slices of one pod, by the ports that reach them."""

    def __init__(self, pod: Pod, slices: Sequence[Slice]) -> None:
        self.pod = pod
        self._by_cube: dict[str, list[Slice]] = {}
        for placed in slices:
            for cube in placed.held:
                self._by_cube.setdefault(fold(cube), []).append(placed)

    def fibres(self, switch: str, pair: Pair) -> list[Fibre]:
        ends = (self.pod.fibre_on(switch, *end) for end in zip(SIDES, pair, strict=True))
        return list(filter(None, ends))

    def on_cubes(self, switch: str, pair: Pair) -> list[str]:
        """The slices that have any part of the cubes at its ends."""
        cubes = (fold(fibre.cube) for fibre in self.fibres(switch, pair))
        return sorted({s.name for cube in cubes for s in self._by_cube.get(cube, ())})

    def sharing(self, running: Running) -> set[str]:
        """The slices that have any of its chips."""
        found = (placed for cube in running.cubes for placed in self._by_cube.get(fold(cube), ()))
        return {placed.name for placed in found if placed.mask & running.mask}

    def on_chips(self, switch: str, pair: Pair) -> list[str]:
        """The slices that have the very chips at its ends."""
        return sorted(
            {
                placed.name
                for fibre in self.fibres(switch, pair)
                for placed in self._by_cube.get(fold(fibre.cube), ())
                if placed.mask >> chip_number(face_chip(switch, fibre.side)) & 1
            }
        )


@dataclass(frozen=True)
class Difference:
    stale: frozenset[Pair]  # ours, and not wanted; the switch may not show it
    missing: frozenset[Pair]
    untuned: frozenset[Pair]
    in_the_way: frozenset[Pair]  # foreign, on a planned slice's cube
    elsewhere: frozenset[Pair]  # foreign, and no concern of ours
    lookalikes: frozenset[Pair]  # wanted, but somebody else made them

    @property
    def is_empty(self) -> bool:
        return not (
            self.stale or self.missing or self.untuned or self.in_the_way or self.lookalikes
        )


def difference_of(
    switch: str,
    table: LiveTable,
    wanted: Mapping[Pair, str],
    owned: Mapping[Pair, Owned],
    tenants: Tenants,
) -> Difference:
    others = table.pairs.difference(owned)
    foreign = others.difference(wanted)
    in_the_way = frozenset(pair for pair in foreign if tenants.on_cubes(switch, pair))
    return Difference(
        frozenset(owned.keys() - wanted.keys()),
        frozenset(wanted) - table.pairs,
        frozenset(wanted.keys() & table.untuned.keys()),
        in_the_way,
        foreign - in_the_way,
        others - foreign,
    )
