"""Why a request is unplaced, in words and counts that an operator can act on."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.request import Request
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.explain.parts_to_mend import PartsToMend
from tpuplan.placement.inventory.eligibility import Exclusion, exclusion, standing_exclusion
from tpuplan.placement.inventory.free_counts import need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy, is_protected
from tpuplan.results.usage import CubeUsage, PodUsage, Use
from tpuplan.text.words import counted, listed
from tpuplan.topology.cube import CUBE_CHIPS

_IN_THE_WAY = {
    Use.SPARE: "kept for repairs",
    Use.FAILED: "with failed chips",
    Use.HELD: "held by another system",
}
_HIGHER, _EQUAL, _LOWER = (f"used at {word} priority" for word in ("higher", "equal", "lower"))


def never_fits(fleet: Fleet, request: Request) -> str | None:
    """Why a request would not fit even if the fleet were empty and whole, if that is so."""
    pods = [pod for pod in fleet.pods if not standing_exclusion(request, pod)]
    if not pods:
        excluded = defaultdict(list)
        for pod in fleet.pods:
            why = standing_exclusion(request, pod) or Exclusion.NOT_LISTED
            excluded[why.said_of(pod)].append(pod.name)
        tally = "; ".join(f"{listed(names, 3)}: {why}" for why, names in excluded.items())
        wanted = f"no {request.generation} pod" if request.generation else "no pod"
        return f"{_needs(request)}; {wanted} can take it ({tally or 'the fleet is empty'})"
    room: Counter[object] = Counter()
    for pod in pods:
        room[pod.gang_domain] += _usable(pod) * CUBE_CHIPS // request.shape.chips
    if max(room.values()) >= request.least:
        return None
    if max(room.values()):
        return (
            f"{_needs(request)}; even empty and whole, the fleet has room for "
            f"{max(room.values()):,}; lower `{'min_count' if request.min_count else 'count'}`"
        )
    largest = max(pods, key=_usable)
    spares = f" beyond its {counted(largest.spares, 'spare')}" if largest.spares else ""
    return (
        f"{_needs(request)}; it can never fit, as the largest pod, {largest.name}, has "
        f"{_usable(largest)}{spares}; ask for a smaller shape, or for a gang with `count`"
    )


class _Survey(NamedTuple):
    """The groups of pods that may take a request, and the state of the one with most room."""

    groups: list[list[FreeCubes]]
    fits: int
    shut: list[FreeCubes]  # by switches that are down
    nearest: str | None
    has: dict[str, int]  # the free cubes or chips of each pod that is not shut


class Explainer:
    def __init__(self, occupancy: Occupancy, usage: Mapping[str, PodUsage], policy: Policy) -> None:
        self.occupancy = occupancy
        self.usage = usage
        self.may_advise_preempt = not policy.options.preempt
        tori = (placed for placed in occupancy.slices.values() if placed.shape.is_whole_cubes)
        self.mender = PartsToMend({(placed.pod, cube) for placed in tori for cube in placed.held})
        self._known: dict[tuple[Request, int, int], str] = {}
        self._rivals: dict[Request, list[int]] = {}
        self._surveys: dict[object, _Survey] = {}

    def reason(self, request: Request) -> str:
        demand, priority = request.demand, request.priority
        if demand.min_count:
            demand = replace(demand, count=request.least, min_count=None)
        if demand not in self._rivals:
            self._rivals[demand] = self._priorities_in_the_way(demand)
        # There may be thousands of priorities, but only its place among these changes the words.
        rivals = self._rivals[demand]
        key = demand, bisect_left(rivals, priority), bisect_right(rivals, priority)
        if key not in self._known:
            alike = replace(demand, priority=priority)
            self._known[key] = never_fits(self.occupancy.fleet, request) or self._shortage(alike)
        return self._known[key]

    def _priorities_in_the_way(self, request: Request) -> list[int]:
        if not (pod := self._survey(request).nearest):
            return []
        slices = self.occupancy.slices
        used = (cube.slices for cube in self.usage[pod].cubes if cube.slices)
        return sorted(max(slices[name].request.priority for name in names) for names in used)

    def _survey(self, request: Request) -> _Survey:
        """It is the same for all shapes of a size, wherever they may run in the same pods."""
        groups = self._groups(request)
        key = need_of(request), request.count, tuple(map(tuple, groups))
        if key not in self._surveys:
            group = max(groups, key=lambda group: self._fits(request, group), default=[])
            open_pods = [s for s in group if not exclusion(request, s.pod, s.switches_down)]
            nearest, has = _nearest_pod(request, open_pods) if open_pods else (None, {})
            shut = [space for space in group if space.pod.name not in has]
            self._surveys[key] = _Survey(groups, self._fits(request, group), shut, nearest, has)
        return self._surveys[key]

    def _groups(self, request: Request) -> list[list[FreeCubes]]:
        groups = defaultdict(list)
        for space in self.occupancy.spaces.values():
            if not standing_exclusion(request, space.pod):
                groups[space.pod.gang_domain if request.count > 1 else None].append(space)
        return list(groups.values())

    def _shortage(self, request: Request) -> str:
        groups, fits, shut, nearest, has = self._survey(request)
        clauses = [_needs(request)]
        if request.count > 1:
            clauses.append(f"there is room for {fits}")
        if nearest:
            clauses += self._nearest(request, nearest, has)
        if shut:
            down = [f"{s.pod.name}/{switch}" for s in shut for switch in s.pod.switches_down]
            rule = "two down rule a pod out" if request.resilient else "the slice is not resilient"
            clauses.append(
                f"{counted(len(down), 'switch', 'switches')} down ({listed(down, 4)}), and {rule}"
            )
        if self.occupancy.broken():
            clauses.append("broken slices have the first call on new room")
        return "; ".join([*clauses, self._repairs(request, groups)])

    def _fits(self, request: Request, spaces: Sequence[FreeCubes]) -> int:
        need = need_of(request)
        return sum(
            s.room().capacity(need)
            for s in spaces
            if not exclusion(request, s.pod, s.switches_down)
        )

    def _nearest(self, request: Request, pod: str, has: Mapping[str, int]) -> list[str]:
        need = need_of(request)
        size, unit = (need.cubes, "cube") if need.cubes else (need.chips, "chip")
        tally = Counter(self._obstacle(request, cube) for cube in self.usage[pod].cubes)
        in_the_way = ", ".join(f"{count} {what}" for what, count in tally.most_common() if what)
        total = counted(len(self.usage[pod].cubes), "cube")
        amount = has[pod] if need.cubes else counted(has[pod], "free chip")
        clauses = [
            f"{pod} has {amount}" + (f" (of its {total}: {in_the_way})" if in_the_way else "")
        ]
        is_enough = need.cubes and request.count == 1 and has[pod] + tally[_LOWER] >= size
        if is_enough and self.may_advise_preempt:
            clauses.append("a run with --preempt could evict enough")
        if (free := sum(has.values())) >= size * request.count:
            where = (
                f"over {counted(sum(map(bool, has.values())), 'pod')}"
                if need.cubes
                else "in smaller blocks"
            )
            clauses.append(f"{counted(free, unit)} are free in all, but fragmented {where}")
        return clauses

    def _obstacle(self, request: Request, cube: CubeUsage) -> str | None:
        if cube.use in (Use.TORUS, Use.PARTLY_USED):
            tenants = [self.occupancy.slices[name].request for name in cube.slices]
            top = max(tenant.priority for tenant in tenants)
            if top < request.priority and any(map(is_protected, tenants)):
                return "used by protected slices"
            return (
                _HIGHER if top > request.priority else _LOWER if top < request.priority else _EQUAL
            )
        if cube.use is Use.DEGRADED:
            return None if tolerance_of(request).takes_cube(cube.bad_links) else "degraded"
        return None if cube.use is Use.FREE else _IN_THE_WAY.get(cube.use, cube.use.value)

    def _repairs(self, request: Request, groups: Sequence[Sequence[FreeCubes]]) -> str:
        ways = [found for group in groups if (found := self.mender.cheapest(request, group))]
        if not ways:
            return "no repair alone would let it in"
        best = min(ways, key=lambda mending: mending.cost)
        if not best.parts:
            return "it would fit if it were asked for again"
        vacate = f", once the small slices in {listed(best.vacate, 4)} move" if best.vacate else ""
        return f"mending {listed(best.parts, 12)} would let it in{vacate}"


def _nearest_pod(request: Request, spaces: Sequence[FreeCubes]) -> tuple[str, dict[str, int]]:
    """The pod that is closest to room for one more slice, and the cubes or chips free in each."""
    need = need_of(request)
    if need.cubes:
        has = {s.pod.name: s.room().capacity(need._replace(chips=CUBE_CHIPS)) for s in spaces}
    else:
        has = {s.pod.name: s.room().chips for s in spaces}
    size = need.cubes or need.chips
    large_enough = [s.pod.name for s in spaces if _usable(s.pod) >= need.cubes] or list(has)
    return max(large_enough, key=lambda p: has[p] % size if request.count > 1 else has[p]), has


def _needs(request: Request) -> str:
    if request.shape.is_whole_cubes:
        one = f"{counted(request.shape.cubes, 'healthy cube')} in one pod"
    else:
        one = f"a free {request.shape} block in one cube"
    if request.least == 1:
        return f"needs {one}"
    return f"needs {request.least} slices of one generation and zone, each with {one}"


def _usable(pod: Pod) -> int:
    return max(0, len(pod.cubes) - pod.spares)
