"""What uses a host, cube, link or switch, and what would happen if it were pulled."""

from collections.abc import Iterator
from dataclasses import replace

from tpuplan.model.fleet import Failure, Fibre, Fleet, Part, Pod
from tpuplan.model.history import Event, EventKind
from tpuplan.model.holding import others_chips, own_holders, report_on
from tpuplan.model.maintenance import Address
from tpuplan.model.plan import Plan, Slice, SliceState
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.fleet_edits import follow_fleet_edits
from tpuplan.placement.inventory.free_cubes import is_held
from tpuplan.placement.planner import consequences_of_repairs
from tpuplan.results.status import Effect, PartStatus
from tpuplan.text.times import when
from tpuplan.topology.cube import HOST_CHIPS


def part_status(fleet: Fleet, plan: Plan, pod: Pod, part: Failure, time: int) -> PartStatus:
    """`part` is the failure that pulling it would be."""
    here = [placed for placed in plan.slices if fleet.pod(placed.pod) is pod]
    users = [
        s
        for s in follow_fleet_edits(fleet, here, plan.pods).slices
        if not s.paused_for and _uses(s, part)
    ]
    events = {}
    if users:
        # A slice that is active now would not be once the part is pulled.
        pods = tuple(_unreported(p, users) if p is pod else p for p in fleet.pods)
        trial = consequences_of_repairs(replace(fleet, pods=pods).with_failures([part]), plan, time)
        events = {event.slice: event for event in trial.events}
    cube, out = pod.cube(part.cube) if part.cube else None, plan.switches_out
    number = part.chips.bit_length() // HOST_CHIPS if part.part is Part.HOST else 0
    return PartStatus(
        part.part,
        part.address,
        cube.hosts[number - 1] if cube and cube.hosts and number else None,
        pod.state_of(cube) if cube else None,
        tuple(f for f in pod.failures if _overlaps(f, part) and (pod.name, f.switch) not in out),
        (
            *(_effect(placed, events.get(placed.name), part) for placed in users),
            *_holders(pod, part, own_holders(fleet, plan)),
        ),
        maintenance=_work_on(fleet, plan, (pod.name, part.cube or part.switch or ""), time),
    )


def _work_on(fleet: Fleet, plan: Plan, address: Address, time: int) -> str | None:
    for window in (w for w in fleet.windows if w.end > time and address in w.cubes + w.switches):
        start = "now" if window.start <= time else when(window.start)
        return f"it has a window of maintenance from {start} until {when(window.end)}"
    if any(address in campaign.cubes for campaign in fleet.campaigns):
        if address in dict(plan.servicing):
            return "its cube is out for a campaign, and takes nothing until it is marked serviced"
        return "its cube is due in a campaign, but is not yet ready, and `allocate` may use it"
    return None


def _unreported(pod: Pod, slices: list[Slice]) -> Pod:
    gone = {report_on(pod, placed) for placed in slices}
    return replace(pod, slices=pod.slices and tuple(r for r in pod.slices if r not in gone))


def _uses(placed: Slice, part: Failure) -> bool:
    """As the plan was written: until `allocate` has run, a failed part may still be in use."""
    if part.chips:
        return part.cube in placed.cubes and bool(part.chips & placed.mask)
    switch = part.fibre.switch if part.fibre else part.switch
    return switch is not None and any(
        part.fibre in (None, Fibre(cube, switch, "+"), Fibre(other, switch, "-"))
        for cube, other in placed.joints(switch)
        if Fibre(cube, switch, "+") not in placed.left_out
    )


def _effect(placed: Slice, event: Event | None, part: Failure) -> Effect:
    kind = event.event if event else None
    if placed.state is SliceState.BROKEN:
        effect, detail = "none", "is broken, but holds this part for when it runs again"
    elif event and kind in (EventKind.REPAIRED, EventKind.MOVED):
        where = event.cause.split("; ")[-1].removeprefix("now ")
        effect, detail = "restarts", f"would stop, and restart after a repair ({where})"
    elif part.chips or kind is EventKind.BROKEN or not tolerance_of(placed.request).runs_degraded:
        effect, detail = "stops", "would stop, and stay broken: there is nowhere to repair it"
    else:
        effect, detail = "degraded", "would lose links, and run on degraded"
    return Effect(placed.name, effect, detail, placed.request.owner)


def _holders(pod: Pod, part: Failure, ours: set[str]) -> Iterator[Effect]:
    cubes = (cube for cube in pod.cubes if part.switch or cube.name == part.cube)
    holders = [cube.held_by for cube in cubes if is_held(cube, ours)]
    for cube, mask, name in others_chips(pod, ours):
        holders += [name] * (cube == part.cube and bool(mask & part.chips))
    for holder in dict.fromkeys(holders):
        yield Effect(holder or "", "stops", "belongs to another system, and may stop")


def _overlaps(failure: Failure, part: Failure) -> bool:
    if part.fibre:
        return failure.fibre == part.fibre or failure.switch == part.fibre.switch
    if part.chips:
        return failure.cube == part.cube and (
            bool(failure.chips & part.chips) or part.part is Part.CUBE
        )
    return replace(failure, note=None) == part
