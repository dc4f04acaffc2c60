"""The fewest parts whose repair would make room for a request."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import NamedTuple

from tpuplan.model.fleet import Cube
from tpuplan.model.maintenance import Address
from tpuplan.model.request import Request
from tpuplan.model.tolerance import STRICT, Tolerance, tolerance_of
from tpuplan.placement.inventory.free_counts import FreeCounts, Need, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.topology.cube import CUBE_CHIPS, HOST_CHIPS, WHOLE_CUBE, block_mask, free_blocks


@dataclass(frozen=True, slots=True)
class Mending:
    """Parts to mend, and the cubes that sub-cube slices would have to leave."""

    parts: tuple[str, ...] = ()
    vacate: tuple[str, ...] = ()

    def __add__(self, other: "Mending") -> "Mending":
        return Mending(self.parts + other.parts, self.vacate + other.vacate)

    @property
    def cost(self) -> tuple[int, int]:
        """Moving a slice stops a job, which is worse than any number of repairs."""
        return len(self.vacate), len(self.parts)


_NOTHING = Mending()
UNKNOWN_LINK = "the bad link of "
Offers = dict[int, Mending]  # for so many slices, the cheapest way to room for them


def cube_mending(space: FreeCubes, cube: Cube, tolerance: Tolerance = STRICT) -> Mending:
    """What it takes to have a cube whole and free, with no more bad links than are tolerated."""
    pod, address = space.pod, f"{space.pod.name}/{cube.name}"
    failures = pod.failures_of(cube.name)
    parts = [failure.address for failure in failures if failure.chips]
    if pod.bad_links(cube):
        fibres = dict.fromkeys(failure.fibre for failure in failures if failure.fibre)
        # A fibre may be listed twice, as a link and as a port.
        links = [[f.address for f in failures if f.fibre == fibre] for fibre in fibres]
        links += [[UNKNOWN_LINK + address]] * pod.has_unknown_link(cube)
        surplus = int(max(0, len(links) - tolerance.links))
        parts += [part for link in sorted(links, key=len)[:surplus] for part in link]
    return Mending(tuple(parts), (address,) if space.taken[cube.name] else ())


class PartsToMend:
    def __init__(self, in_tori: set[Address], preferred: Collection[Address] = ()) -> None:
        self.in_tori, self.preferred = in_tori, preferred
        self._known: dict[tuple[str, Need, int], Offers] = {}
        self._series: dict[tuple[str, Tolerance], list[_MendingOrder]] = {}

    def cheapest(self, request: Request, spaces: Sequence[FreeCubes]) -> Mending | None:
        """The repairs after which all of a request's members fit in these pods."""
        need, tolerance, most = need_of(request), tolerance_of(request), request.count
        offers = []
        for space in spaces:
            if (key := (space.pod.name, need, most)) not in self._known:
                self._known[key] = self._offers(space, need, tolerance, most)
            offers.append(self._known[key])
        if most == 1:  # one pod has it all; among equals the last, as in `_combined`
            ways = (its[1] for its in reversed(offers) if 1 in its)
            return min(ways, key=lambda way: way.cost, default=None)
        return _combined(offers, most).get(most)

    def _offers(self, space: FreeCubes, need: Need, tolerance: Tolerance, most: int) -> Offers:
        pod = space.pod
        if need.cubes:
            if (key := (pod.name, tolerance)) not in self._series:
                cubes = self._mendable(space, tolerance)
                self._series[key] = list(_whole_cubes(space, cubes, tolerance))
            ways = [way for series in self._series[key] for way in series.gains(need, most)]
        else:
            ways = list(_sub_cubes(space, self._mendable(space, tolerance), need, most))
        if surplus := int(max(0, space.switches_down - tolerance.switches)):
            down = Mending(tuple(f"{pod.name}/{name}" for name in pod.switches_down[:surplus]))
            ways = [(count, down + way) for count, way in ways]
        return _best([(0, _NOTHING), *ways], most)

    def _mendable(self, space: FreeCubes, tolerance: Tolerance) -> list[Cube]:
        return [
            cube
            for cube in sorted(
                space.pod.cubes, key=lambda c: (space.pod.name, c.name) not in self.preferred
            )
            if (space.dead[cube.name] or not tolerance.takes_cube(space.bad_links[cube.name]))
            and space.is_open(cube.name)
            and cube.name not in space.held
            and (space.pod.name, cube.name) not in self.in_tori
        ]


class _MendingOrder(NamedTuple):
    """Cubes that are mended one by one, and a pod's room before the first and after each."""

    steps: list[Mending]
    rooms: list[FreeCounts]

    def gains(self, need: Need, most: int) -> Iterator[tuple[int, Mending]]:
        """Each count of slices that it reaches, with the steps up to the first that does."""
        reached, last = 0, min(most, self.rooms[-1].capacity(need))
        for done, room in enumerate(self.rooms):
            if reached >= last:
                return
            if (count := room.capacity(need)) > reached:
                yield (reached := count), sum(self.steps[:done], _NOTHING)


def _whole_cubes(
    space: FreeCubes, cubes: Sequence[Cube], tolerance: Tolerance
) -> Iterator[_MendingOrder]:
    """The easiest cubes come first.

    In a pod that is short of spares the first healthy cubes go to make them up, so a second series
    mends only those that keep a bad link.
    """
    steps = [(cube_mending(space, cube, tolerance), cube.name) for cube in cubes]
    steps.sort(key=lambda step: step[0].cost)
    keeping_a_link = [step for step in steps if space.bad_links[step[1]] and tolerance.links]
    is_short = len(space.healthy) < space.reserve
    for series in [steps, keeping_a_link] if is_short else [steps]:
        trial = space.copy()
        rooms = [trial.room_for_tori()]
        for _, name in series:
            trial.set_health(name, 0, int(min(space.bad_links[name], tolerance.links)))
            trial.give_back([name], WHOLE_CUBE)
            rooms.append(trial.room_for_tori())
        yield _MendingOrder([mending for mending, _ in series], rooms)


def _sub_cubes(
    space: FreeCubes, cubes: Sequence[Cube], need: Need, most: int
) -> Iterator[tuple[int, Mending]]:
    """The slices that fit as blocks are mended.

    In a pod that is short of spares a cube that is mended whole becomes one, and takes nothing. So
    either no cube is mended whole, or some make up the spares and the rest are mended freely.
    """
    today, short = space.room().capacity(need), max(0, space.reserve - len(space.healthy))
    gains = {cube.name: _blocks(space, cube, need.chips, most) for cube in cubes}
    to_spare = {
        cube.name: cube_mending(space, cube)
        for cube in cubes
        if short and not space.taken[cube.name] and not space.bad_links[cube.name]
    }
    partly = (
        {
            n: way
            for n, way in offers.items()
            if name not in to_spare or way.cost < to_spare[name].cost
        }
        for name, offers in gains.items()
    )
    yield from _combined([{today: Mending()}, *partly], most).items()
    if not 0 < short < len(to_spare):
        return
    has = {
        name: sum(size // need.chips for size, _ in free_blocks(space.free_chips(name)))
        for name in gains
    }
    by_spares: list[Offers] = [{today - sum(has.values()): Mending()}, *[{}] * short]
    for name, offers in gains.items():
        used = {has[name] + n: way for n, way in offers.items()}
        spare = {0: to_spare[name]} if name in to_spare else {}
        by_spares = [
            _best(
                [*_combined([same, used], most).items(), *_combined([fewer, spare], most).items()],
                most,
            )
            for fewer, same in pairwise([{}, *by_spares])
        ]
    yield from by_spares[short].items()


def _blocks(space: FreeCubes, cube: Cube, chips: int, most: int) -> Offers:
    """The blocks that a cube would gain."""
    failures = [failure for failure in space.pod.failures_of(cube.name) if failure.chips]
    whole = tuple(failure.address for failure in failures if failure.chips == WHOLE_CUBE)
    parts = [failure for failure in failures if failure.chips != WHOLE_CUBE]
    span = max(chips, HOST_CHIPS)  # blocks that share a host are mended together
    groups = []
    for start in range(0, CUBE_CHIPS, span):
        masks = [block_mask(first, chips) for first in range(start, start + span, chips)]
        masks = [m for m in masks if m & space.dead[cube.name] and not m & space.taken[cube.name]]
        if masks:
            sets = (chosen for n in range(len(masks) + 1) for chosen in combinations(masks, n))
            ways = (
                (len(chosen), Mending(tuple(f.address for f in parts if f.chips & sum(chosen))))
                for chosen in sets
            )
            groups.append(_best(ways, most))
    offers = {n: Mending(whole) + way for n, way in _combined(groups, most).items() if n}
    return offers | {0: Mending()}


def _combined(choices: Iterable[Offers], most: int) -> Offers:
    """The cheapest way to each count, with one offer taken from each choice."""
    best = {0: Mending()}
    for offers in choices:
        pairs = ((a + b, x, y) for a, x in best.items() for b, y in offers.items())
        cheapest: dict[int, tuple[tuple[int, int], Mending, Mending]] = {}
        for count, x, y in pairs:
            cost = len(x.vacate) + len(y.vacate), len(x.parts) + len(y.parts)
            if (count := min(count, most)) not in cheapest or cost < cheapest[count][0]:
                cheapest[count] = cost, x, y
        best = _best(((count, x + y) for count, (_, x, y) in cheapest.items()), most)
    return best


def _best(ways: Iterable[tuple[int, Mending]], most: int) -> Offers:
    """Without those that give no more than a cheaper one."""
    offers: Offers = {}
    reached = -1
    for count, way in sorted(ways, key=lambda entry: (entry[1].cost, -entry[0])):
        if min(count, most) > reached:
            offers[reached := min(count, most)] = way
    return offers
