"""What a fleet can still do: what fits, what is stranded, and what to mend first."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tpuplan.model.fleet import Fleet
from tpuplan.model.history import EventKind
from tpuplan.model.holding import failed_as
from tpuplan.model.maintenance import address_text
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, Slice
from tpuplan.model.request import Request
from tpuplan.model.tolerance import RESILIENT
from tpuplan.placement.explain.drains import blocked_drains
from tpuplan.placement.explain.maintenance import flaky_cubes, outlook_of
from tpuplan.placement.explain.parts_to_mend import cube_mending
from tpuplan.placement.fleet_edits import follow_fleet_edits
from tpuplan.placement.inventory.assess import assessed
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.diagnose import diagnose
from tpuplan.placement.inventory.free_counts import Need, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.outcome import Placement, final_slices
from tpuplan.placement.planner import place
from tpuplan.placement.policy import Policy
from tpuplan.placement.queue.forecast import queue_of
from tpuplan.placement.snapshot import NO_PLAN, snapshot_of
from tpuplan.placement.solver.allowance import Allowance, OutOfWork
from tpuplan.results.status import BestRepair, Status, Stranded
from tpuplan.results.usage import CubeUsage, PodUsage, Use
from tpuplan.text.words import listed
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS
from tpuplan.topology.shape import Shape, shapes_of
from tpuplan.topology.wiring import settle_wiring

_BY_THE_CLOCK = {
    EventKind.FINISHED: "finish",
    EventKind.PAUSED: "pause",
    EventKind.RESUMED: "resume",
}
_WORK = 0.05
COMMON_SIZES = (4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048)


def occupancy_of(fleet: Fleet, plan: Plan | None, time: int) -> Occupancy:
    """The plan on today's fleet, with nothing repaired."""
    plan = plan or NO_PLAN
    fleet = fleet.with_switches_out(plan.switches_out)
    occupancy = snapshot_of(fleet, plan, (), time)
    for placed in follow_fleet_edits(fleet, plan.slices, plan.pods).slices:
        occupancy.add(assessed(placed, occupancy.spaces[placed.pod].pod))
    occupancy.hold_room(occupancy.broken())
    return occupancy


def next_allocation(fleet: Fleet, plan: Plan | None, time: int) -> Placement:
    """What a plain `allocate` would do. After a mass failure, without the solver's repairs."""
    with suppress(OutOfWork), Allowance(_WORK).in_force():
        return place(fleet, None, plan, Options(now=time))
    return place(fleet, None, plan, Options(now=time, effort=0))


def status_of(fleet: Fleet, plan: Plan | None, time: int) -> Status:
    occupancy = occupancy_of(fleet, plan, time)
    slices = list(occupancy.slices.values())
    usage = usage_by_pod(occupancy)
    repairs = [repair for space in occupancy.spaces.values() for repair in _repairs(space)]
    damage, risks = {}, {}
    for placed in slices:
        pod = occupancy.spaces[placed.pod].pod
        found = diagnose(pod, occupancy.ours, placed)
        damage[placed.name] = [*found.lost.values(), *filter(None, [failed_as(pod, placed)])]
        risks[placed.name] = found.at_risk.values()
    drains = blocked_drains(occupancy)
    # Only a trial repair can tell a drain that is blocked from one that has not been started.
    is_timed = plan and (plan.time is not None or occupancy.due or fleet.windows)
    trial = next_allocation(fleet, plan, time) if drains or is_timed else None
    blocked = trial.blocked_drains if trial else ()
    stuck = {(drain.cube, drain.slice) for drain in blocked}
    return Status(
        tuple(usage.values()),
        final_slices(occupancy),
        _largest(occupancy),
        {
            shapes_of(chips)[0]: sum(_fits(occupancy, shapes_of(chips)[0]).values())
            for chips in COMMON_SIZES
        },
        _stranded(list(usage.values())),
        tuple(s.name for s in slices if None not in s.cubes and not _has_spare(occupancy, s)),
        {name: listed(causes, 3) for name, causes in damage.items() if causes},
        max(repairs, key=lambda repair: (repair.chips, -len(repair.parts)), default=None),
        plan.waiting if plan else (),
        blocked,
        tuple(dict.fromkeys(d.cube for d in drains if (d.cube, d.slice) not in stuck)),
        at_risk={name: listed(causes, 3) for name, causes in risks.items() if causes},
        time=time,
        queue=queue_of(occupancy, plan.waiting if plan else ()),
        maintenance=outlook_of(occupancy, Policy(), plan.switches_out if plan else ()),
        due_now=tuple(_due_now(plan, trial)) if plan and trial else (),
        finished=plan.finished if plan else (),
        flaky=flaky_cubes(fleet, plan.failures if plan else {}, time),
    )


def _due_now(plan: Plan, trial: Placement) -> Iterator[str]:
    """What the clock asks for, and the plan has yet to follow."""
    names = defaultdict(list)
    for event in trial.consequences.events:
        is_for_maintenance = event.event is EventKind.MOVED and event.cause.startswith(
            "maintenance"
        )
        if event.event in _BY_THE_CLOCK or is_for_maintenance:
            names[_BY_THE_CLOCK.get(event.event, "move")].append(event.slice)
    yield from (f"{verb} {listed(its)}" for verb, its in names.items())
    if cubes := sorted(dict(trial.servicing).keys() - dict(plan.servicing).keys()):
        yield f"make {listed(map(address_text, cubes), 4)} ready for service"
    if trial.switches_out != plan.switches_out:
        switches = sorted(set(trial.switches_out) ^ set(plan.switches_out))
        yield f"take out or bring back {listed(map(address_text, switches), 4)}"


def _fits(occupancy: Occupancy, shape: Shape) -> dict[str, int]:
    request = Request("", shape, settle_wiring(shape, None))
    return {s.pod.name: s.room().capacity(need_of(request)) for s in occupancy.eligible(request)}


def _largest(occupancy: Occupancy) -> tuple[Shape, str] | None:
    for chips in (CUBE_CHIPS, *(1 << level for level in reversed(LEVELS))):
        fits = _fits(occupancy, shapes_of(chips)[0])
        if any(fits.values()):
            pod = max(fits, key=fits.__getitem__)
            return shapes_of(chips * fits[pod] if chips == CUBE_CHIPS else chips)[0], pod
    return None


def _has_spare(occupancy: Occupancy, placed: Slice) -> bool:
    need = need_of(placed.request)
    part = Need(min(need.chips, CUBE_CHIPS), need.resilient)
    return occupancy.spaces[placed.pod].room(spares=True).capacity(part) > 0


def _stranded(pods: Sequence[PodUsage]) -> tuple[Stranded, ...]:
    chips: Counter[str] = Counter()
    for pod in pods:
        for cube in pod.cubes:
            if why := _why_stranded(pod, cube):
                chips[why] += cube.idle_chips
    return tuple(Stranded(count, why) for why, count in chips.most_common() if count)


def _why_stranded(pod: PodUsage, cube: CubeUsage) -> str | None:
    if cube.use in (Use.CORDONED, Use.DRAINING):
        return f"in {cube.use} cubes"
    if cube.use is Use.FAILED:
        return "in cubes with failed chips"
    if cube.use is Use.PARTLY_USED:
        return "beside sub-cube slices"
    if cube.use is Use.DEGRADED and not RESILIENT.takes_cube(cube.bad_links):
        return "in cubes with two or more bad links"
    if cube.use in (Use.FREE, Use.DEGRADED) and not RESILIENT.takes_pod(len(pod.switches_down)):
        return "in pods with two or more switches down"
    return None


def _repairs(space: FreeCubes) -> Iterator[BestRepair]:
    """The room that each would make. Who would get it, only a trial can say."""
    pod = space.pod
    for cube in pod.cubes:
        mending = cube_mending(space, cube)
        if not mending.parts or cube.name in space.closed or cube.name in space.held:
            continue
        dead = (space.dead[cube.name] & ~space.taken[cube.name]).bit_count()
        if mending.vacate:
            if dead:
                yield BestRepair(mending.parts, dead, "and a whole cube once its small slices move")
        elif dead or not RESILIENT.takes_cube(space.bad_links[cube.name]):
            yield BestRepair(mending.parts, CUBE_CHIPS, "as a whole cube")
    switches = tuple(f"{pod.name}/{switch}" for switch in pod.switches_down)
    room = space.room(spares=True)
    idle = 0 if RESILIENT.takes_pod(len(switches)) else (room.healthy + room.degraded) * CUBE_CHIPS
    if idle:
        yield BestRepair(switches[int(RESILIENT.switches) :], idle, "for resilient tori")
