"""A fleet with optical switches, as the simulation drives it through the placement code."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import or_

from tpuplan.capacity.goodput.job import speed
from tpuplan.capacity.simulation.job import Job, JobKind
from tpuplan.model.components import optical_failure
from tpuplan.model.fault_trace import Component
from tpuplan.model.fleet import Fleet
from tpuplan.model.tolerance import RESILIENT
from tpuplan.placement.greedy.fitting import JobPlaces, Spaces, place_of
from tpuplan.placement.greedy.mending import drop_cubes, move_whole, repair_in_place
from tpuplan.placement.greedy.victims import Victims
from tpuplan.placement.inventory.assess import is_connected, left_out
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import harm
from tpuplan.placement.queue.reservation import Release, Reservation
from tpuplan.topology.cube import (
    CUBE_CHIPS,
    SWITCHES,
)

_FEWEST_TO_CUT, _SLOWEST = 8, 1 / 16  # no wiring comes apart with fewer lost links and switches


class Machine:
    def __init__(self, fleet: Fleet, spares: tuple[int, ...]) -> None:
        # It holds a slice only while that is repaired: for every job, that would be too slow.
        self._occupancy = Occupancy(fleet)
        self.spaces = self._occupancy.spaces
        for space, reserve in zip(self.spaces.values(), spares, strict=False):
            space.reserve = reserve
        self.faults: Counter[Component] = Counter()  # they can overlap
        self._down: defaultdict[tuple[str, str], list[Component]] = defaultdict(list)  # by cube
        self._worst_axis = {pod: self._count_switches(pod) for pod in self.spaces}
        self.tenants: dict[str, dict[Job, None]] = {pod: {} for pod in self.spaces}
        self.chips = self.failed = self.stranded = self.circuits_changed = 0
        self.releases = 0  # counts the changes after which more may fit
        self.no_room: set[JobKind] = set()  # since the last of those
        self._idle_in_broken: dict[str, dict[str, int]] = {pod: {} for pod in self.spaces}
        for pod, space in self.spaces.items():
            in_service = [cube for cube in space.order if cube not in space.closed]
            self.chips += CUBE_CHIPS * len(in_service)
            self.failed += sum(space.dead[cube].bit_count() for cube in in_service)
            self._count_stranded(pod, in_service)
        self.free = self.chips  # those in no job, whether they work or not

    def find(self, kind: JobKind) -> JobPlaces:
        if kind in self.no_room:
            return ()
        places = self.find_in(kind, self.spaces) if kind.chips <= self.free else ()
        if not places:
            self.no_room.add(kind)
        return places

    def fits(self, kind: JobKind, spaces: Spaces) -> bool:
        return kind.ask.domain_with_room(spaces) is not None

    def find_in(self, kind: JobKind, spaces: Spaces) -> JobPlaces:
        return kind.ask.places(spaces)

    def reservation(self, head: Job, releases: Iterable[Release], emptied: Spaces) -> Reservation:
        return Reservation(head.kind.ask, head.priority, self.spaces, releases, emptied)

    def victims(self, kind: JobKind, lower: Sequence[Job], spaces: Spaces) -> list[Job]:
        """Those of some jobs that `allocate --preempt` would evict for it, if that lets it in."""
        search = Victims(tenant for job in lower for tenant in job.tenants())
        groups = (
            [spaces[pod] for pod in pods if kind.tolerance.takes_pod(spaces[pod].switches_down)]
            for pods in kind.domains
        )
        ways = filter(None, (search.cheapest(kind.need, kind.count, its) for its in groups))
        chosen = {tenant.gang for tenant in min(ways, key=harm, default=[])}
        return [job for job in lower if job in chosen]

    def start(self, job: Job, places: JobPlaces) -> None:
        self._occupy(job, places)
        self.circuits_changed += self.circuits(job.kind)

    def stop(self, job: Job) -> None:
        self._vacate(job)
        self.circuits_changed += self.circuits(job.kind)

    def circuits(self, kind: JobKind) -> int:
        return len(SWITCHES) * kind.cubes * kind.count

    def fail(self, part: Component) -> list[Job]:
        """Take a part down. Returns the jobs that cannot run on."""
        self.faults[part] += 1
        if self.faults[part] > 1:
            return []
        self._set(part, +1)
        jobs = self.tenants[part.pod]
        struck = [job for job in jobs if _struck(job, part)]
        return struck if part.chips else [job for job in struck if not self._runs_on(job, part)]

    def speed(self, job: Job) -> float:
        """As a share of its full speed. A slice that is in one piece never stands still."""
        down = max(self._worst_axis[place.pod] for place in job.places) if job.kind.cubes else 0
        return max(_SLOWEST, speed(job.kind.cubes, down)) if down else 1

    def _runs_on(self, job: Job, part: Component) -> bool:
        """Without a link or a switch. The planner's rule: it is resilient, and in one piece."""
        space = self.spaces[part.pod]
        for member in _struck(job, part) if job.kind.tolerance.runs_degraded else ():
            pod, cubes, origin, _ = job.places[member]
            if space.switches_down + sum(space.bad_links[c] for c in cubes) >= _FEWEST_TO_CUT:
                down = (its for cube in ("", *cubes) for its in self._down[pod, cube])
                failures = *space.pod.failures, *map(optical_failure, down)
                placed = self._occupancy.new_slice("", job.kind.request, pod, (cubes, origin))
                if not is_connected(
                    placed, left_out(placed, replace(space.pod, failures=failures))
                ):
                    return False
        return job.kind.tolerance.runs_degraded

    def _count_switches(self, pod: str) -> int:
        """Those that are down on the axis that lacks most."""
        down = {
            *self.spaces[pod].pod.switches_down,
            *(SWITCHES[p.number] for p in self._down[pod, ""]),
        }
        self.spaces[pod].switches_down = len(down)
        return max(Counter(switch[0] for switch in down).values(), default=0)

    def mend(self, part: Component) -> None:
        self.faults[part] -= 1
        if not self.faults[part]:
            del self.faults[part]
            self._set(part, -1)

    def repair(self, job: Job, part: Component) -> bool:
        """Repair at once each of its slices that the part struck, as `allocate` would."""
        return part.kind != "switch" and all(
            self._repair_slice(job, member, part.cube) for member in _struck(job, part)
        )

    def _repair_slice(self, job: Job, member: int, cube: str) -> bool:
        occupancy, places = self._occupancy, list(job.places)
        pod, cubes, origin, _ = places[member]
        was = occupancy.new_slice("", job.kind.request, pod, (cubes, origin))
        occupancy.add(was)
        drop_cubes(occupancy, "", [cube])
        is_repaired = repair_in_place(occupancy, "") or move_whole(occupancy, "")
        now = occupancy.remove("")
        if is_repaired:
            places[member] = place_of(now)
            for switches in was.topology.switch_groups:
                old, new = ({(s.pod, *pair) for pair in s.joints(switches[0])} for s in (was, now))
                self.circuits_changed += len(old ^ new) * len(switches)
        self._vacate(job)
        self._occupy(job, tuple(places))
        return is_repaired

    def _occupy(self, job: Job, places: JobPlaces) -> None:
        job.places = places
        self.free -= job.kind.chips
        for pod, cubes, _, mask in places:
            self.spaces[pod].take(cubes, mask)
            self.tenants[pod][job] = None
            if not self._idle_in_broken[pod].keys().isdisjoint(cubes):
                self._count_stranded(pod, cubes)

    def _vacate(self, job: Job) -> None:
        self.free += job.kind.chips
        for pod, cubes, _, mask in job.places:
            self.spaces[pod].give_back(cubes, mask)
            self.tenants[pod].pop(job, None)
            if not self._idle_in_broken[pod].keys().isdisjoint(cubes):
                self._count_stranded(pod, cubes)
        self.releases += 1
        self.no_room.clear()

    def _set(self, part: Component, change: int) -> None:
        self.releases += 1  # a fault too: it opens a reserved cube to sub-cube slices
        self.no_room.clear()
        space = self.spaces[part.pod]
        down = self._down[part.pod, part.cube]
        (down.append if change > 0 else down.remove)(part)
        if part.kind == "switch":
            self._worst_axis[part.pod] = self._count_switches(part.pod)
            return
        dead = reduce(or_, (its.chips for its in down), space.pod.dead_chips(part.cube))
        bad_links = space.bad_links[part.cube] + change * (part.kind == "link")
        self.failed += dead.bit_count() - space.dead[part.cube].bit_count()
        space.set_health(part.cube, dead, bad_links)
        self._count_stranded(part.pod, [part.cube])

    def _count_stranded(self, pod: str, cubes: Iterable[str]) -> None:
        space, idle = self.spaces[pod], self._idle_in_broken[pod]
        for cube in cubes:
            if cube in idle:
                self.stranded -= idle.pop(cube)
            if space.dead[cube] or not RESILIENT.takes_cube(space.bad_links[cube]):
                idle[cube] = space.free_chips(cube).bit_count()
                self.stranded += idle[cube]


def _struck(job: Job, part: Component) -> list[int]:
    """Which of a job's slices use a part. Only a torus uses links and switches."""
    if not (part.chips or job.kind.cubes):
        return []
    return [
        member
        for member, (pod, cubes, _, mask) in enumerate(job.places)
        if (part.cube in cubes or not part.cube) and pod == part.pod and mask & (part.chips or mask)
    ]
