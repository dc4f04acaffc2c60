"""The log of a `sync` that repeats."""

from collections.abc import Iterator

from tpuplan.results.turn import Turn


def log_lines(turn: Turn, before: Turn | None) -> Iterator[str]:
    """A line for each change. What stays as it was is said once."""
    yield from (note for note in turn.notes if not before or note not in before.notes)
    if turn.refreshed:
        yield "refreshed the fleet file"
    if allocation := turn.allocation:
        yield from (f"{e.slice} {e.event}: {e.cause}" for e in allocation.events)
        waited = {u.name for u in allocation.previous.waiting} if allocation.previous else set()
        waits = (entry for entry in allocation.plan.waiting if entry.name not in waited)
        yield from (f"{entry.name} waits: {entry.reason}" for entry in waits)
    applied = turn.applied
    yield from (
        f"{r.slice}: {r.action} Slice {r.name}, as {r.reason}"
        for r in applied.resources
        if r.written
    )
    if any(report.written for report in applied.switches):
        yield f"wrote to {applied.written}"
    yield from (f"{s.name} is ready" for s in applied.slices if s.ready and s.touched)
    old = before.blockers if before else ()
    yield from (f"{p.severity}: {p} [{p.code}]" for p in turn.blockers if p not in old)
    if turn.ok and not (before and before.ok):
        yield "in sync"
