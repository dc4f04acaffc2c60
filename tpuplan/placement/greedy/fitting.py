"""The tightest place for one request. `allocate`, its forecast and the simulation all use it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.model.tolerance import SUB_CUBE, whole_cube_tolerance
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.placement.inventory.free_counts import Need, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.topology.cube import WHOLE_CUBE, Point, block_mask, chip_number

Spaces = Mapping[str, FreeCubes]


class Place(NamedTuple):
    """Where one slice is: `mask` is its chips in each of its cubes."""

    pod: str
    cubes: tuple[str, ...]
    origin: Point | None
    mask: int


JobPlaces = tuple[Place, ...]  # one for each member of a gang; empty if there is no room


class Ask:
    """What a request needs in order to start, and the groups of pods that could give it all."""

    def __init__(self, request: Request, fleet: Fleet) -> None:
        self.need, self.count = need_of(request), request.least
        self.tolerance = whole_cube_tolerance(request.resilient) if self.need.cubes else SUB_CUBE
        domains = defaultdict(list)
        for pod in (pod for pod in fleet.pods if not standing_exclusion(request, pod)):
            domains[pod.gang_domain if request.count > 1 else None].append(pod.name)
        self.domains = list(domains.values())
        self.pods = frozenset(pod for domain in self.domains for pod in domain)

    def capacity(self, space: FreeCubes) -> int:
        if not self.tolerance.takes_pod(space.switches_down):
            return 0
        return (space.room_for_tori() if self.need.cubes else space.room()).capacity(self.need)

    def domain_with_room(self, spaces: Spaces) -> list[str] | None:
        for domain in self.domains:
            lacking = self.count
            for pod in domain:
                if pod in spaces and (lacking := lacking - self.capacity(spaces[pod])) <= 0:
                    return domain
        return None

    def places(self, spaces: Spaces) -> JobPlaces:
        if self.count == 1:
            pods = self.domains[0] if len(self.domains) == 1 else sorted(self.pods)
            return self._tightest(spaces, pods)
        if not (domain := self.domain_with_room(spaces)):
            return ()
        trial, found = Trial(spaces, domain), list[Place]()
        for _ in range(self.count):
            found += self._tightest(trial, domain)
            trial.take(found[-1:])
        return tuple(found)

    def _tightest(self, spaces: Spaces, pods: Sequence[str]) -> JobPlaces:
        fitting = [spaces[pod] for pod in pods if pod in spaces and self.capacity(spaces[pod])]
        if not fitting:
            return ()
        space = min(fitting, key=self._untidiness) if len(fitting) > 1 else fitting[0]
        cubes, origin = space.find(self.need) or ((), None)
        mask = block_mask(chip_number(origin), self.need.chips) if origin else WHOLE_CUBE
        return (Place(space.pod.name, cubes, origin, mask),)

    def _untidiness(self, space: FreeCubes) -> tuple[int, ...]:
        """The solver's objectives for one slice. Then come recent failures, and the fullest pod."""
        need, healthy = self.need, max(0, len(space.healthy) - space.reserve)
        if need.cubes:
            degraded = max(0, need.cubes - healthy)
            damage, taken = (bool(degraded or space.switches_down), degraded), need.cubes
        else:
            opens = not space.room().blocks[need.levels[-1]]
            taken = int(opens and not space.degraded)
            damage = bool(taken), opens
        return *damage, not 0 < healthy == taken, _recent_failures(space, need), healthy


def _recent_failures(space: FreeCubes, need: Need) -> int:
    spot = space.find(need) if space.failures else None
    return sum(space.failures.get(cube, 0) for cube in spot[0]) if spot else 0


def place_of(placed: Slice) -> Place:
    return Place(placed.pod, tuple(placed.held), placed.origin, placed.mask)


class Trial(dict[str, FreeCubes]):
    """Copies of some pods, on which to try what would fit. It ignores places in other pods."""

    def __init__(self, spaces: Spaces, pods: Iterable[str]) -> None:
        super().__init__({pod: spaces[pod].copy() for pod in pods if pod in spaces})

    def take(self, places: Iterable[Place]) -> None:
        for pod, cubes, _, mask in places:
            if pod in self:
                self[pod].take(cubes, mask)

    def give_back(self, places: Iterable[Place]) -> None:
        for pod, cubes, _, mask in places:
            if pod in self:
                self[pod].give_back(cubes, mask)
