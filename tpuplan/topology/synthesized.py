"""A wiring in which each switch has its own cyclic shift of the cubes."""

from dataclasses import dataclass
from functools import cached_property

from tpuplan.topology.base import Topology
from tpuplan.topology.cube import SWITCHES

CUBES = range(2, 145)  # the sizes that the catalogue has


class Shifts(tuple[int, ...]):
    """In the order of `SWITCHES`."""

    def _asdict(self) -> dict[str, int]:
        return dict(zip(SWITCHES, self, strict=True))

    def __str__(self) -> str:
        return " ".join(map(str, self))


@dataclass(frozen=True)
class Synthesized(Topology):
    shifts: Shifts
    offsets_key = "shifts"

    def next_cubes(self, switch: str) -> tuple[int, ...]:
        return self._tables[switch]

    @property
    def offsets(self) -> Shifts:
        return self.shifts

    @cached_property
    def _tables(self) -> dict[str, tuple[int, ...]]:
        places = tuple(range(self.shape.cubes))
        return {name: places[by:] + places[:by] for name, by in self.shifts._asdict().items()}
