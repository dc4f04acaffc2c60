"""The maintenance to come: what is ready, who is hit and when, and whether it is on time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Fleet
from tpuplan.model.maintenance import DEADLINE_MARGIN, NOTICE, Address, Window, address_text
from tpuplan.model.plan import Slice
from tpuplan.placement.claims import Claim, ClaimKind
from tpuplan.placement.decisions import Decisions
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy
from tpuplan.placement.timing import calendar, maintaining
from tpuplan.placement.timing.waves import CampaignPlan, Tenancy
from tpuplan.results.note import Note
from tpuplan.results.timing import FlakyCube, MaintenanceOutlook, MaintenanceStep
from tpuplan.text.names import natural
from tpuplan.text.times import length_text, when
from tpuplan.text.units import duration_text
from tpuplan.text.words import counted, listed, owned

FLAKY_FROM = 3  # failures in a week


def outlook_of(now: Occupancy, policy: Policy, out: Sequence[Address]) -> MaintenanceOutlook:
    """`out` are the switches that the plan has taken out."""
    windows = [window for window in now.fleet.windows if window.end > now.time]
    if not (now.fleet.windows or now.due):
        return MaintenanceOutlook()
    plans = [CampaignPlan(now, campaign, policy) for campaign in now.fleet.campaigns]
    busy = {(s.pod, cube) for s in now.slices.values() if not s.paused_for for cube in s.held}
    shut = (cube for window in calendar.closing(now) for cube in window.cubes)
    ready = {*now.servicing, *(c for c in shut if c not in busy and not now.is_anothers(c))}
    steps = [*_window_steps(now, policy, windows), *(s for p in plans for s in _campaign_steps(p))]
    notes = [note for window in windows for note in _window_notes(now, policy, window)]
    notes += _past_notes([window for window in now.fleet.windows if window.end <= now.time])
    notes += [note for plan in plans for note in _campaign_notes(plan)]
    notes += _failures_under_pauses(now, ready)
    return MaintenanceOutlook(
        _addresses(ready),
        _addresses({*now.due, *(cube for window in windows for cube in window.cubes)}),
        not any(note.code in ("maintenance-late", "maintenance-at-risk") for note in notes),
        _addresses(out),
        tuple(sorted(steps, key=lambda step: step.start)),
        tuple(notes),
        tuple(_margin(plan) for plan in plans),
    )


def threats(now: Occupancy, policy: Policy) -> Iterator[str]:
    """The slices that should have made way for maintenance by now, and the late campaigns."""
    for window in calendar.closing(now):
        yield from (note.slice for note in _window_notes(now, policy, window) if note.slice)
    for campaign in now.fleet.campaigns:
        for note in _campaign_notes(CampaignPlan(now, campaign, policy)):
            if note.code == "maintenance-late":
                yield note.slice or campaign.name


def _addresses(addresses: Iterable[Address]) -> tuple[str, ...]:
    return tuple(sorted(map(address_text, addresses), key=natural))


def _window_steps(
    now: Occupancy, policy: Policy, windows: Sequence[Window]
) -> Iterator[MaintenanceStep]:
    """Each is tried alone, on the fleet as it is now."""
    for window in windows:
        hit = _hit_by(now, window)
        moves = list[str]()
        if movable := [placed for placed in hit if not placed.paused_for]:
            trial = Decisions(now.copy())
            for placed in sorted(movable, key=lambda s: (-s.request.priority, -s.shape.chips)):
                maintaining.vacate(
                    trial, Claim(ClaimKind.VACATE, placed.request, placed.name, work=window)
                )
            moves = [s.name for s in movable if not trial.occupancy.slices[s.name].paused_for]
        pauses = tuple(placed.name for placed in hit if placed.name not in moves)
        parts = _addresses((*window.cubes, *window.switches))
        yield MaintenanceStep(
            "window",
            window.name,
            window.start,
            window.end,
            parts,
            tuple(moves),
            pauses,
            window.note,
        )


def _hit_by(now: Occupancy, window: Window) -> list[Slice]:
    pods = {pod for pod, _ in (*window.cubes, *window.switches)}
    slices = (s for s in now.slices.values() if s.pod in pods and None not in s.cubes)
    return sorted(
        (s for s in slices if calendar.is_hit(now, s, window)), key=lambda s: natural(s.name)
    )


def _failures_under_pauses(now: Occupancy, worked_on: set[Address]) -> Iterator[Note]:
    """The planner meets these only when the slice resumes, which is late to start mending."""
    for placed in (placed for placed in now.slices.values() if placed.paused_for):
        cubes = (cube for cube in placed.held if (placed.pod, cube) not in worked_on)
        failures = (f for cube in cubes for f in now.spaces[placed.pod].pod.failures_of(cube))
        if parts := [failure.address for failure in failures if failure.chips & placed.mask]:
            yield Note(
                "failed-while-paused",
                f"{listed(parts, 3)} failed under the paused {placed.name}; unless that is "
                "mended in time, the slice will need other chips to resume",
                placed.name,
            )


def _past_notes(past: Sequence[Window]) -> Iterator[Note]:
    if past:
        last = max(past, key=lambda window: window.end)
        what = f"the window on {last.name} ended at {when(last.end)}"
        if len(past) > 1:
            what += f", and {counted(len(past) - 1, 'other')} before it"
        yield Note("past-window", f"{what}; a window that has passed has no effect, so delete it")


def _window_notes(now: Occupancy, policy: Policy, window: Window) -> Iterator[Note]:
    what = f"the window on {window.name}"
    is_late = now.time >= window.start
    code, verb = ("maintenance-late", "began") if is_late else ("maintenance-at-risk", "begins")
    for placed in (placed for placed in _hit_by(now, window) if not placed.paused_for):
        who = owned(placed.name, placed.request.owner)
        if not policy.may_stop_for_maintenance(placed.request):
            mend = f"from {when(window.start - NOTICE)}, `allocate --force` moves or pauses it"
            message = f"{who} is protected, and in the way of {what}, which {verb}"
            yield Note(code, f"{message} at {when(window.start)}; {mend}", placed.name)
        elif is_late:
            message = f"{what} began at {when(window.start)}, and {who} still runs there"
            yield Note(code, f"{message}; `allocate` moves or pauses it", placed.name)
    if others := [cube for cube in window.cubes if now.is_anothers(cube)]:
        message = f"another system holds {listed(_addresses(others), 3)}, and {what} {verb}"
        yield Note(code, f"{message} at {when(window.start)}; have it give them up")


def _campaign_steps(plan: CampaignPlan) -> Iterator[MaintenanceStep]:
    campaign, time = plan.campaign, plan.occupancy.time
    step = MaintenanceStep("service", campaign.name, time, time, (), note=campaign.note)
    if plan.empty:
        end = time + campaign.length * -(-len(plan.empty) // campaign.at_once)
        pauses = tuple(
            name for name in _names(plan.half_stopped) if plan.occupancy.slices[name].paused_for
        )
        yield replace(step, end=end, parts=_addresses(plan.empty), pauses=pauses)
    for wave in plan.waves:
        start = int(max(time, wave.start))
        time = start + wave.rounds * campaign.length
        if wave.tenancies:
            parts = _addresses(cube for tenancy in wave.tenancies for cube in tenancy.cubes)
            moves, pauses = _names(wave.moves), _names(wave.pauses)
            yield replace(
                step, kind="wave", start=start, end=time, parts=parts, moves=moves, pauses=pauses
            )
    yield replace(
        step,
        kind="deadline",
        start=campaign.deadline,
        end=campaign.deadline,
        parts=_addresses(campaign.cubes),
    )


def _names(tenancies: Iterable[Tenancy]) -> tuple[str, ...]:
    return tuple(placed.name for tenancy in tenancies for placed in tenancy.slices)


def _campaign_notes(plan: CampaignPlan) -> Iterator[Note]:
    campaign, now = plan.campaign, plan.occupancy
    what = f"the campaign on {campaign.name}"
    if plan.earliest_finish > campaign.deadline or now.time >= campaign.deadline:
        yield Note(
            "maintenance-late",
            f"{what} cannot meet its deadline, {when(campaign.deadline)}, with "
            f"{counted(len(campaign.cubes), 'cube')} still to service; mark those that are done "
            "`serviced`, or edit its `at_once` or `by` in the fleet file",
        )
    since = {cube: now.servicing[cube] for cube in plan.due if cube in now.servicing}
    if waiting := [cube for cube, time in since.items() if now.time > time + campaign.allowance]:
        yield Note(
            "unserviced",
            f"{listed(_addresses(waiting), 3)} of {what} could have been serviced from "
            f"{when(min(since.values()))}; nothing can use such a cube, even a repair, until you "
            "mark it `serviced`",
        )
    for wave in plan.waves:
        for placed in (s for t in wave.tenancies if t.is_protected for s in t.slices):
            if placed.request.protected:
                yield Note(
                    "maintenance-late" if now.time >= wave.start else "maintenance-at-risk",
                    f"{owned(placed.name, placed.request.owner)} is protected, and threatens the "
                    f"deadline of {what}, {when(campaign.deadline)}; when its wave comes, "
                    "`allocate --force` moves or pauses it",
                    placed.name,
                )
    if others := [cube for cube in plan.due if now.is_anothers(cube)]:
        message = f"another system holds {listed(_addresses(others), 3)}, which {what} needs"
        yield Note("maintenance-at-risk", f"{message} by {when(campaign.deadline)}")


def _margin(plan: CampaignPlan) -> str:
    campaign = plan.campaign
    return (
        f"The campaign on {campaign.name} has a margin: each round of "
        f"{length_text(campaign.length)} is allowed {length_text(campaign.allowance)}, and the "
        f"last is to end {duration_text(DEADLINE_MARGIN)} before the deadline."
    )


def flaky_cubes(
    fleet: Fleet, failures: Mapping[str, Sequence[int]], time: int
) -> tuple[FlakyCube, ...]:
    found = []
    for (name, cube_name), count in calendar.recent_failures(fleet, failures, time).items():
        pod = fleet.pod(name)
        cube = pod.cube(cube_name) if pod else None
        if count >= FLAKY_FROM and pod and cube and pod.state_of(cube) == "ready":
            address = address_text((name, cube_name))
            command = Commands(fleet.path).mark("cordoned", address)
            found.append(FlakyCube(address, count, command))
    return tuple(sorted(found, key=lambda flaky: (-flaky.failures, natural(flaky.cube))))
