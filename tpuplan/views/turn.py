"""The last line of a turn of `sync`, and the log of one that repeats."""

from collections.abc import Iterator

from tpuplan.model.problem import errors_in
from tpuplan.results.turn import Turn
from tpuplan.text.words import counted, listed


def log_lines(turn: Turn, before: Turn | None) -> Iterator[str]:
    """A line for each change. What stays as it was is said once."""
    yield from (note for note in turn.notes if not before or note not in before.notes)
    if turn.refreshed:
        yield from turn.fleet_changes or ["refreshed the fleet file"]
    # A dry run finds the same changes on every turn.
    said = set(_plan_lines(before)) if before and before.applied.dry_run else ()
    yield from (line for line in _plan_lines(turn) if line not in said)
    applied = turn.applied
    yield from (
        f"{r.slice}: {r.action} Slice {r.name}, as {r.reason}"
        for r in applied.resources
        if r.written
    )
    if any(report.written for report in applied.switches):
        yield f"wrote to {applied.written}"
    yield from (f"{s.name} is ready" for s in applied.slices if s.ready and s.touched)
    old = set(before.blockers if before else ())
    if applied.changed:  # a slice that was filled in and is interrupted again is news again
        old = {problem for problem in old if problem.code != "slice-interrupted"}
    yield from (f"{p.severity}: {p} [{p.code}]" for p in turn.blockers if p not in old)
    if turn.is_in_sync and not (before and before.is_in_sync):
        yield "in sync"


def _plan_lines(turn: Turn) -> Iterator[str]:
    if allocation := turn.allocation:
        yield from (f"{e.slice} {e.event}: {e.cause}" for e in allocation.events)
        waited = {u.name for u in allocation.previous.waiting} if allocation.previous else set()
        waits = (entry for entry in allocation.plan.waiting if entry.name not in waited)
        yield from (f"{entry.name} waits: {entry.reason}" for entry in waits)


def last_line(turn: Turn) -> str:
    if not turn.ok:
        errors = counted(len(errors_in(turn.blockers)), "blocker")
        return f"Not in sync: {errors}."
    if turn.applied.dry_run:
        return "This was a dry run, and nothing would hold it up."
    buts = [counted(len(turn.broken), "slice is broken", "slices are broken")] * bool(turn.broken)
    buts += [counted(len(turn.waiting), "request waits", "requests wait")] * bool(turn.waiting)
    return f"In sync, but {listed(buts)}." if buts else "In sync."
