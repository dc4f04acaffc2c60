"""What maintenance means for each cube and slice at one moment."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import inf

from tpuplan.model.fleet import Fleet
from tpuplan.model.maintenance import NOTICE, Address, Campaign, Window, WorkKind
from tpuplan.model.plan import Slice, SliceState
from tpuplan.placement.inventory.assess import assessed
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.text.names import fold
from tpuplan.text.units import DAY

RECENTLY = 7 * DAY


def set_calendar(
    occupancy: Occupancy,
    servicing: Iterable[tuple[Address, int]],
    failures: Mapping[str, Sequence[int]],
) -> None:
    """Shut the parts that are out, and put last the cubes that soon will be, or keep failing."""
    fleet, time = occupancy.fleet, occupancy.time
    ready = {(fold(pod), fold(cube)): since for (pod, cube), since in servicing}
    occupancy.due = {cube: its for its in reversed(fleet.campaigns) for cube in its.cubes}
    occupancy.servicing = {
        cube: ready[key]
        for cube in occupancy.due
        if (key := (fold(cube[0]), fold(cube[1]))) in ready
    }
    coming: defaultdict[str, dict[str, int]] = defaultdict(dict)
    windows = [window for window in fleet.windows if window.end > time]
    times = [(cube, its.deadline) for cube, its in occupancy.due.items()]
    for (pod, cube), then in [*times, *((cube, w.start) for w in windows for cube in w.cubes)]:
        coming[pod][cube] = min(then, coming[pod].get(cube, then))
    for pod, cubes in coming.items():
        occupancy.spaces[pod].maintenance_at = cubes
    for pod, switch in switches_closing(fleet, time):
        space = occupancy.spaces[pod]
        space.switches_down += switch not in space.pod.switches_down
    for (pod, cube), count in recent_failures(fleet, failures, time).items():
        occupancy.spaces[pod].failures = {**occupancy.spaces[pod].failures, cube: count}
    shut_cubes(occupancy)


def recent_failures(
    fleet: Fleet, failures: Mapping[str, Sequence[int]], time: int
) -> dict[Address, int]:
    found = {}
    for address, times in failures.items():
        if count := sum(time - RECENTLY < then <= time for then in times):
            pod = fleet.pod(address.partition("/")[0])
            if pod and (cube := pod.cube(address.partition("/")[2])):
                found[pod.name, cube.name] = count
    return found


def shut_cubes(occupancy: Occupancy) -> None:
    shut = defaultdict(set)
    for pod, cube in (*occupancy.servicing, *(c for w in closing(occupancy) for c in w.cubes)):
        shut[pod].add(cube)
    for pod, cubes in shut.items():
        occupancy.spaces[pod].shut_only(cubes)


def closing(occupancy: Occupancy) -> list[Window]:
    return [window for window in occupancy.fleet.windows if window.is_closing(occupancy.time)]


def switches_closing(fleet: Fleet, time: int) -> list[Address]:
    return sorted({its for w in fleet.windows if w.is_closing(time) for its in w.switches})


def reopenings(occupancy: Occupancy) -> dict[Address, float]:
    """When each cube that is shut should be back. A service that is overdue has no such time."""
    times = dict[Address, float]()
    for cube, since in occupancy.servicing.items():
        end = since + occupancy.due[cube].length
        times[cube] = end if end > occupancy.time else inf
    for window in closing(occupancy):
        times |= {cube: max(window.end, times.get(cube, 0)) for cube in window.cubes}
    return {cube: time for cube, time in times.items() if time < inf}


def cubes_in(window: Window | Campaign, placed: Slice) -> list[str]:
    return [cube for cube in placed.held if (placed.pod, cube) in window.cube_set]


def cannot_bear(occupancy: Occupancy, placed: Slice, switches: Sequence[Address]) -> bool:
    """Whether it would stop if these switches were taken out."""
    pod, here = occupancy.spaces[placed.pod].pod, [s for s in switches if s[0] == placed.pod]
    if not (here and placed.shape.is_whole_cubes) or None in placed.cubes:
        return False
    if not placed.request.resilient:
        return True
    without = Fleet((pod,)).with_switches_out(here).pods[0]
    return assessed(placed.resumed, without).state is SliceState.BROKEN


def is_hit(occupancy: Occupancy, placed: Slice, window: Window) -> bool:
    """Whether it will still be there, and cannot run through the window."""
    if occupancy.sure_end_of(placed.request) <= window.start:
        return False
    if cubes_in(window, placed):
        return True
    beside = occupancy.fleet.windows if window.switches else ()
    out = [
        its for w in beside if w.start < window.end and window.start < w.end for its in w.switches
    ]
    is_here = any(pod == placed.pod for pod, _ in window.switches)
    return is_here and cannot_bear(occupancy, placed, out)


def must_stay_paused(occupancy: Occupancy, placed: Slice) -> bool:
    cubes = [(placed.pod, cube) for cube in placed.held]
    awaited = occupancy.due if placed.paused_for is WorkKind.CAMPAIGN else occupancy.servicing
    # It is not started again for a few minutes between two windows.
    soon = (w for w in occupancy.fleet.windows if w.start - 2 * NOTICE <= occupancy.time < w.end)
    is_shut = any(is_hit(occupancy, placed, window) for window in soon)
    return is_shut or any(cube in awaited for cube in cubes)


def switches_out(
    occupancy: Occupancy, before: Sequence[Address], frozen: Iterable[str]
) -> list[Address]:
    """A switch is taken out only when no slice that runs depends on it."""
    wanted, left_alone = switches_closing(occupancy.fleet, occupancy.time), set(frozen)
    running = (s for s in occupancy.slices.values() if wanted and not s.paused_for)
    needed = {placed.pod for placed in running if cannot_bear(occupancy, placed, wanted)}
    taken = (s for s in wanted if s[0] not in left_alone and (s in before or s[0] not in needed))
    return sorted({*taken, *(switch for switch in before if switch[0] in left_alone)})


def with_pauses(start: float, length: float, windows: Iterable[Window]) -> float:
    """The end of so much running, if each of these windows that it meets pauses it."""
    for window in windows:
        if start < window.end and window.start < start + length < inf:
            start, length = window.end, length - max(0, window.start - NOTICE - start)
    return start + length
