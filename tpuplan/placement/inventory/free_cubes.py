"""The free cubes and blocks of one pod, as slices and failures come and go."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from math import inf

from tpuplan.model.fleet import Cube, Pod, State
from tpuplan.model.holding import others_chips
from tpuplan.model.tolerance import RESILIENT
from tpuplan.placement.inventory.free_counts import FreeCounts, Need
from tpuplan.text.names import fold
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS, WHOLE_CUBE, Point, chip_point, free_blocks

Chips = list[tuple[str, int]]  # cubes, each with a mask
Spot = tuple[tuple[str, ...], Point | None]  # cubes, and the origin of a sub-cube slice


def is_held(cube: Cube, ours: Collection[str]) -> bool:
    return cube.held_by is not None and fold(cube.held_by) not in ours


@lru_cache(maxsize=1 << 12)
def _tightest_block(free: int, chips: int) -> tuple[int, int] | None:
    return next((block for block in free_blocks(free) if block[0] >= chips), None)


class FreeCubes:
    def __init__(self, pod: Pod, ours: Collection[str] = ()) -> None:
        self.pod = pod
        self.reserve = pod.spares
        self.switches_down = len(pod.switches_down)
        self.order = {cube.name: index for index, cube in enumerate(pod.cubes)}
        troubled = [cube for cube in pod.cubes if cube.name not in pod.untroubled]
        self.closed = {cube.name for cube in troubled}  # cubes that take nothing new
        none = dict.fromkeys(self.order, 0)
        self.dead = none | {cube.name: pod.dead_chips(cube.name) for cube in troubled}
        self.bad_links = none | {cube.name: pod.bad_links(cube) for cube in troubled}
        # The cubes with a dead chip or a bad link.
        self._harmed = frozenset(c for c in self.closed if self.dead[c] or self.bad_links[c])
        self.taken = none
        self.held: dict[str, int] = {}  # by a manager's slice, maintenance or the first in line
        self._holds: dict[str, Chips] = {}
        self.healthy = set(pod.untroubled)
        self.degraded: set[str] = set()
        self.partial: dict[str, int] = {}  # cubes that only sub-cube slices can use: free chips
        self.awaited = frozenset[str]()  # cubes that a broken slice lost, and wants back
        self.shut = frozenset[str]()  # cubes that are out for maintenance
        self.maintenance_at: Mapping[str, int] = {}  # by cube, when its next is
        self.failures: Mapping[str, int] = {}  # by cube, how often it has failed of late
        self._blocks: tuple[int, ...] | None = None
        self.open_cubes(ours)

    def open_cubes(self, ours: Collection[str]) -> None:
        for cube in filter(None, map(self.pod.cube, list(self.closed))):
            if self.pod.state_of(cube) is State.READY and not is_held(cube, ours):
                self.closed.remove(cube.name)
                self._classify(cube.name)
        self.hold("", [(cube, mask) for cube, mask, _ in others_chips(self.pod, ours)])

    def hold(self, holder: str, chips: Chips) -> None:
        """Keep these chips from everybody, in place of those that were kept for this holder."""
        if chips or holder in self._holds:
            self._holds = {
                name: its for name, its in (self._holds | {holder: chips}).items() if its
            }
            before, self.held = self.held, {}
            for cube, mask in chain(*self._holds.values()):
                self.held[cube] = self.held.get(cube, 0) | mask
            had_room = self.held.keys() & chain(self.healthy, self.degraded, self.partial)
            for cube in sorted(had_room.union(before)):
                self._classify(cube)

    def shut_only(self, cubes: Collection[str]) -> None:
        if self.shut != (cubes := frozenset(cubes)):
            self.shut = cubes
            self.hold("/maintenance", [(cube, WHOLE_CUBE) for cube in cubes])

    def release(self, holder: str) -> None:
        """What a manager keeps for one broken slice."""
        if holder:
            self.hold(holder, [])

    def copy(self) -> "FreeCubes":
        twin = object.__new__(FreeCubes)  # `copy.copy` would take as long as all the rest
        twin.__dict__ = vars(self).copy()
        twin.dead, twin.bad_links = self.dead.copy(), self.bad_links.copy()
        twin.healthy, twin.degraded = self.healthy.copy(), self.degraded.copy()
        twin.taken, twin.partial = self.taken.copy(), self.partial.copy()
        twin.closed = self.closed.copy()
        return twin

    def room(self, *, spares: bool = False) -> FreeCounts:
        if self._blocks is None:
            sizes = [chips for free in self.partial.values() for chips, _ in free_blocks(free)]
            self._blocks = tuple(sum(s for s in sizes if s >= 1 << level) for level in LEVELS)
        healthy = max(0, len(self.healthy) - (0 if spares else self.reserve))
        return FreeCounts(healthy, len(self.degraded), self._blocks, self.switches_down > 0)

    def room_for_tori(self) -> FreeCounts:
        """As `room`, without the cost of counting the blocks."""
        healthy = max(0, len(self.healthy) - self.reserve)
        return FreeCounts(healthy, len(self.degraded), (), self.switches_down > 0)

    def find(self, need: Need, *, spares: bool = False, own: Collection[str] = ()) -> Spot | None:
        """The best free place: healthy cubes for a torus, or else the tightest block."""
        cubes = need.cubes
        if not cubes and self.partial and (spot := self.find_block(need.chips, self.partial)):
            return spot
        reserve = 0 if spares else self.reserve
        usable = len(self.healthy) - reserve if len(self.healthy) > reserve else 0
        if usable + len(self.degraded) * need.resilient < (cubes or 1):
            return None
        if not cubes:
            return (self.in_order(self.degraded or self.healthy)[0],), (0, 0, 0)
        if usable >= cubes:
            return tuple(self.in_order(self.healthy, own)[:cubes]), None
        found = self.in_order(self.healthy, own)[:usable] + self.in_order(self.degraded, own)
        return tuple(found[:cubes]), None

    def find_with(self, own: Sequence[str], need: Need, *, spares: bool = False) -> Spot | None:
        """Whole cubes: these free ones, and then the best of the others."""
        own = tuple(own[: need.cubes])
        if len(own) == need.cubes:
            return own, None
        self.take(own, WHOLE_CUBE)
        rest = self.find(need._replace(chips=need.chips - CUBE_CHIPS * len(own)), spares=spares)
        self.give_back(own, WHOLE_CUBE)
        return (own + rest[0], None) if rest else None

    @property
    def spares_lacking(self) -> int:
        return max(0, self.pod.spares - len(self.healthy))

    def is_open(self, cube: str) -> bool:
        return cube in self.order and cube not in self.closed

    def find_block(self, chips: int, cubes: Iterable[str]) -> Spot | None:
        blocks = [
            (block[0], self._dislike(cube), not self.dead[cube], self.order[cube], block[1], cube)
            for cube in cubes
            if (block := _tightest_block(self.partial.get(cube) or self.free_chips(cube), chips))
        ]
        if not blocks:
            return None
        *_, first, cube = min(blocks)
        return (cube,), chip_point(first)

    def take(self, cubes: Collection[str], mask: int) -> None:
        if mask == WHOLE_CUBE and self.healthy.issuperset(cubes):  # by far the commonest case
            self.healthy.difference_update(cubes)
            for cube in cubes:
                self.taken[cube] = mask
            return
        for cube in cubes:
            self.taken[cube] |= mask
            if mask == WHOLE_CUBE and cube in self.healthy:
                self.healthy.remove(cube)
            else:
                self._classify(cube)

    def give_back(self, cubes: Collection[str], mask: int) -> None:
        if mask == WHOLE_CUBE:  # most of them simply become healthy
            for cube in cubes:
                self.taken[cube] = 0
            odd = self._harmed.intersection(cubes)
            if self.closed or self.held or not self.partial.keys().isdisjoint(cubes):
                odd = self._harmed.union(self.closed, self.held, self.partial).intersection(cubes)
            if not odd:
                self.healthy.update(cubes)
                return
            self.healthy.update(set(cubes) - odd)
            cubes = [cube for cube in cubes if cube in odd]
        for cube in cubes:
            self.taken[cube] &= ~mask
            self._classify(cube)

    def set_health(self, cube: str, dead: int, bad_links: int) -> None:
        self.dead[cube], self.bad_links[cube] = dead, bad_links
        self._harmed = self._harmed | {cube} if dead or bad_links else self._harmed - {cube}
        self._classify(cube)

    def free_chips(self, cube: str) -> int:
        return WHOLE_CUBE & ~(self.dead[cube] | self.taken[cube] | self.held.get(cube, 0))

    def free_counts(self, cubes: set[str]) -> dict[str, int]:
        """How many chips are free in each. An open cube that has any is in one of three sets."""
        counts = dict.fromkeys(cubes, 0) | dict.fromkeys(cubes & self.healthy, CUBE_CHIPS)
        for cube in cubes.intersection(chain(self.degraded, self.partial, self.closed)):
            counts[cube] = self.free_chips(cube).bit_count()
        return counts

    def in_order(self, cubes: Iterable[str], own: Collection[str] = ()) -> list[str]:
        """The order in which cubes are given out: the taker's own, and then by port."""
        by_port = sorted(cubes, key=self.order.__getitem__)
        if not (self.awaited or own or self.maintenance_at or self.failures):
            return by_port
        return sorted(by_port, key=lambda cube: (cube not in own, self._dislike(cube)))

    def _dislike(self, cube: str) -> tuple[float, bool, int]:
        """Last come those with the nearest maintenance, and before them those that a broken slice
        awaits, and those that have failed most often."""
        return -self.maintenance_at.get(cube, inf), cube in self.awaited, self.failures.get(cube, 0)

    def _classify(self, cube: str) -> None:
        if cube in self.healthy:
            self.healthy.remove(cube)
        elif cube in self.degraded:
            self.degraded.remove(cube)
        elif cube in self.partial:
            del self.partial[cube]
            self._blocks = None
        busy = self.dead[cube] | self.taken[cube] | self.held.get(cube, 0)
        if busy == WHOLE_CUBE or cube in self.closed:
            return
        if busy or not RESILIENT.takes_cube(self.bad_links[cube]):
            self.partial[cube] = WHOLE_CUBE ^ busy
            self._blocks = None
        else:
            (self.degraded if self.bad_links[cube] else self.healthy).add(cube)
