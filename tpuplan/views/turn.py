"""The log of a `sync` that repeats."""

from collections.abc import Iterator

from tpuplan.results.turn import Turn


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
    yield from (f"{p.severity}: {p} [{p.code}]" for p in turn.blockers if p not in old)
    if _is_in_sync(turn) and not (before and _is_in_sync(before)):
        yield "in sync"


def _plan_lines(turn: Turn) -> Iterator[str]:
    if allocation := turn.allocation:
        yield from (f"{e.slice} {e.event}: {e.cause}" for e in allocation.events)
        waited = {u.name for u in allocation.previous.waiting} if allocation.previous else set()
        waits = (entry for entry in allocation.plan.waiting if entry.name not in waited)
        yield from (f"{entry.name} waits: {entry.reason}" for entry in waits)


def _is_in_sync(turn: Turn) -> bool:
    return turn.ok and turn.applied.was_read and turn.applied.matches
