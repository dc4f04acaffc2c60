"""What holds up a run that nobody watches, in words."""

from collections.abc import Collection, Iterator

from tpuplan.model.history import EventKind
from tpuplan.model.plan import SliceState
from tpuplan.model.problem import Problem, errors_in, refusal
from tpuplan.results.allocation import Allocation, Stop
from tpuplan.results.applied import Applied
from tpuplan.text.words import listed, owned

_WARNINGS = {
    "broken": "broken-slice",
    "at-risk": "at-risk",
    "file-gone": "file-gone",
    "maintenance-at-risk": "maintenance-at-risk",
}


def stop_put_off(stop: Stop, most: int, *, is_hourly: bool) -> Problem:
    limit = f"{most:,} in an hour" if is_hourly and most else f"{most:,}"
    mend = "wait, or raise it" if is_hourly and most else "raise it"
    message = (
        f"{owned(stop.name, stop.owner)}, priority {stop.priority}, would stop: {stop.cause}. "
        f"It runs on for now, as --max-stops allows {limit}; {mend}"
    )
    return Problem("too-many-stops", message, slice=stop.name)


def kept_by_budget(stop: Stop, why: str) -> Problem:
    message = f"{owned(stop.name, stop.owner)} would stop ({stop.cause}), and runs on, as {why}"
    return Problem("kept-by-budget", message, severity="warning", slice=stop.name)


def check_restarts(allocation: Allocation, most: int, still_down: Collection[str]) -> None:
    """A slice that would be left broken counts too: it is the same alarm, with no spares.

    One that keeps failing is no news, and enough of those would block every later repair.
    """
    broken = (
        event.slice
        for event in allocation.events
        if event.event is EventKind.BROKEN
        and not (event.before and event.before.state is SliceState.BROKEN)
    )
    every = dict.fromkeys((*(restart.name for restart in allocation.restarts), *broken))
    planned = (
        e.slice for e in allocation.events if e.event in (EventKind.PAUSED, EventKind.RESUMED)
    )
    excused = {*still_down, *planned}
    names = [name for name in every if name not in excused]
    if len(names) > most:
        raise refusal(
            "too-many-restarts",
            f"this turn would restart or break {len(names):,} slices ({listed(names, 4)}), and "
            f"--max-restarts is {most:,}. That is more likely a fault in the monitoring, so "
            "nothing was changed; if it is real, raise the limit for one turn",
        )


def plan_blockers(allocation: Allocation) -> Iterator[Problem]:
    for note in allocation.unmet:
        yield Problem("changed-request", note.message, slice=note.slice)
    for entry in allocation.not_replaced:
        yield Problem("changed-request", f"{entry.name}: {entry.reason}", slice=entry.name)
    for note in allocation.notes:
        if note.code == "maintenance-late":
            yield Problem(note.code, note.message, slice=note.slice)
        elif code := _WARNINGS.get(note.code):
            yield Problem(code, note.message, severity="warning", slice=note.slice)


def live_blockers(applied: Applied, allocation: Allocation) -> list[Problem]:
    """The problems of an `apply`, and all that it left unproved without giving one."""
    # What an interrupt left unfinished is no fault of a switch or a Slice, and must not alarm.
    blockers = [p for p in applied.problems if p.code == "interrupted"] or [*applied.problems]
    told = {(p.pod if not p.slice else None, p.slice) for p in errors_in(blockers)}
    stopped = {s.name for s in allocation.plan.slices if not s.can_run}
    for report in () if applied.dry_run else applied.slices:
        is_told = told & {(None, None), (report.pod, None), (None, report.name)}
        if not (report.ready or report.name in stopped or is_told):
            message = f"{report.name} is not ready: {report.reason}"
            blockers.append(Problem("not-ready", message, pod=report.pod, slice=report.name))
    if not (applied.dry_run or (applied.was_read and applied.matches) or errors_in(blockers)):
        message = "the live systems are not known to match the plan; see `tpuplan apply --dry-run`"
        blockers.append(Problem("not-ready", message))
    for switch in (switch for switch in applied.switches if switch.state == "skipped"):
        message = f"{switch.pod}/{switch.switch} was skipped, so its circuits are not known"
        blockers.append(Problem("skipped", message, severity="warning", pod=switch.pod))
    for name in applied.interrupted:
        message = f"{name} was interrupted, as circuits of it were lost or dark; restart its job"
        blockers.append(Problem("slice-interrupted", message, severity="warning", slice=name))
    return blockers
