"""A fleet with slices on it: the working state that placement changes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import replace
from math import inf

from tpuplan.model.fleet import Fleet
from tpuplan.model.holding import holdings, others_chips, resource_name, with_its_partition
from tpuplan.model.maintenance import Address, Campaign
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.inventory.assess import assessed
from tpuplan.placement.inventory.eligibility import exclusion
from tpuplan.placement.inventory.free_counts import need_of
from tpuplan.placement.inventory.free_cubes import Chips, FreeCubes, Spot, is_held
from tpuplan.text.names import fold
from tpuplan.topology.base import Topology
from tpuplan.topology.factory import standard_topology
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring

TopologyFinder = Callable[[Shape, Wiring], Topology]


class Occupancy:
    def __init__(
        self,
        fleet: Fleet,
        ours: Collection[str] = (),
        topology_of: TopologyFinder = standard_topology,
    ) -> None:
        self.fleet = fleet
        self.ours = set(ours)
        self.topology_of = topology_of
        self.spaces = {pod.name: FreeCubes(pod, ours) for pod in fleet.pods}
        self.slices: dict[str, Slice] = {}
        self._gangs: defaultdict[str, dict[str, Slice]] = defaultdict(dict)
        self._broken: dict[str, Slice] = {}
        # A copy shares these, so they are replaced and never changed.
        self.time = 0
        self.used: Mapping[str, int] = {}  # seconds of each time limit, by folded name
        self.new_forms: Mapping[str, Request] = {}  # of slices that run as they once were asked for
        self.due: Mapping[Address, Campaign] = {}  # the first campaign that needs each cube
        self.servicing: dict[Address, int] = {}  # the cubes that are ready for it, and since when

    def copy(self) -> "Occupancy":
        twin = copy(self)
        twin.ours, twin.slices, twin._broken = set(self.ours), dict(self.slices), dict(self._broken)
        twin.spaces = {name: space.copy() for name, space in self.spaces.items()}
        twin._gangs = defaultdict(dict, {key: dict(its) for key, its in self._gangs.items()})
        return twin

    def hold_room(self, holders: Iterable[Slice]) -> None:
        """Keep from new slices the spares, and the cubes that these broken ones are gathering."""
        for space in self.spaces.values():
            space.reserve, space.awaited = space.pod.spares, frozenset()
        for placed in self._broken.values():
            self.spaces[placed.pod].awaited |= {lost.cube for lost in placed.lost}
        for placed in holders:
            self.spaces[placed.pod].reserve += (
                placed.cubes.count(None) * placed.shape.is_whole_cubes
            )

    @contextmanager
    def keeping(self, holder: str, chips: Mapping[str, Chips]) -> Iterator[None]:
        """For a while, nobody is given these chips of these pods."""
        for pod, its in chips.items():
            self.spaces[pod].hold(holder, its)
        yield
        for pod in chips:
            self.spaces[pod].release(holder)

    def is_anothers(self, cube: Address) -> bool:
        pod = self.spaces[cube[0]].pod
        has_part = any(name == cube[1] for name, _, _ in others_chips(pod, self.ours))
        return has_part or bool((found := pod.cube(cube[1])) and is_held(found, self.ours))

    def time_left(self, request: Request) -> float:
        """Of a workload that has outrun its hint, nothing is known."""
        left = request.duration - self.used.get(fold(request.name), 0) if request.duration else inf
        return inf if request.workload and left <= 0 else left

    def end_of(self, request: Request) -> float:
        """When its time limit is used up. That is not known while it cannot run."""
        if not request.duration:
            return inf
        members = self._gangs.get(fold(request.name), {}).values()
        running = sum(
            not s.paused_for and assessed(s, self.spaces[s.pod].pod).can_run for s in members
        )
        return self.time + max(0, self.time_left(request)) if running >= request.least else inf

    def sure_end_of(self, request: Request) -> float:
        return self.end_of(request) if request.limit else inf

    def claim(self, names: Collection[str]) -> None:
        """Count as our own the cubes that are `held_by` these names."""
        self.ours.update(names)
        for space in self.spaces.values():
            space.open_cubes(self.ours)

    def add(self, placed: Slice) -> None:
        space = self.spaces[placed.pod]
        placed = with_its_partition(space.pod, placed)
        self.slices[placed.name] = self._gangs[fold(placed.request.name)][placed.name] = placed
        space.take(placed.held, placed.mask)
        if None in placed.cubes:
            self._broken[placed.name] = placed
            self._hold_leftovers(placed)

    def remove(self, name: str) -> Slice:
        placed = self.slices.pop(name)
        del self._gangs[fold(placed.request.name)][name]
        self._broken.pop(name, None)
        self.spaces[placed.pod].give_back(placed.held, placed.mask)
        self.spaces[placed.pod].release(name)
        return placed

    @contextmanager
    def repairing(self, name: str) -> Iterator[None]:
        """A broken slice alone may have what its manager still keeps for it."""
        self.spaces[self.slices[name].pod].release(name)
        yield
        self._hold_leftovers(self.slices[name])

    def _hold_leftovers(self, placed: Slice) -> None:
        space = self.spaces[placed.pod]
        if space.pod.manager and None in placed.cubes:
            its = holdings(space.pod, resource_name(space.pod, placed))
            space.hold(placed.name, [entry for entry in its if entry[0] not in placed.cubes])

    def update(self, placed: Slice) -> None:
        self.remove(placed.name)
        self.add(placed)

    def new_slice(self, name: str, request: Request, pod: str, spot: Spot) -> Slice:
        topology = request.topology or self.topology_of(request.shape, request.wiring)
        return Slice(
            name, pod, spot[0], request, topology, spot[1], resource_name=request.resource_name
        )

    def eligible(self, request: Request) -> list[FreeCubes]:
        return [s for s in self.spaces.values() if not exclusion(request, s.pod, s.switches_down)]

    def members(self, request: Request) -> list[Slice]:
        """The slices of a request that are in place."""
        return sorted(self._gangs.get(fold(request.name), {}).values(), key=lambda s: s.number)

    def broken(self, request: Request | None = None) -> list[Slice]:
        """The slices that lack cubes: all of them, or those of one request."""
        if request is None:
            return list(self._broken.values())
        return [placed for placed in self.members(request) if placed.name in self._broken]

    def missing(self, request: Request) -> list[str]:
        """The names of its members that are not."""
        running = {placed.number for placed in self.members(request)}
        return [name for number, name in enumerate(request.members, 1) if number not in running]

    def terms_to_move(self, placed: Slice) -> Request:
        """The request for one running slice elsewhere."""
        request = placed.request
        terms = self._beside(placed, request) if request.count > 1 else request
        return replace(terms, name=placed.name, count=1, min_count=None)

    def terms_to_complete(self, request: Request) -> Request:
        """The request for what is not yet in place of it."""
        if not (members := self.members(request)):
            return request
        count, least = request.count - len(members), max(1, request.least - len(members))
        return replace(self._beside(members[0], request), count=count, min_count=least)

    def _beside(self, member: Slice, request: Request) -> Request:
        """A gang keeps to its generation and zone."""
        generation, zone = self.spaces[member.pod].pod.gang_domain
        return replace(request, generation=generation, zone=zone)


def first_fit(
    request: Request, spaces: Iterable[FreeCubes], *, spares: bool = False
) -> tuple[str, Spot] | None:
    """The first pod with room for one slice of a request, and the place there."""
    need = need_of(request)
    for space in spaces:
        spot = space.find(need, spares=spares)
        if spot and not exclusion(request, space.pod, space.switches_down):
            return space.pod.name, spot
    return None
