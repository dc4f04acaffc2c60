"""What an allocation changes, and what then needs a person."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from rich.console import Group

from tpuplan.model.history import EventKind
from tpuplan.model.plan import Unplaced
from tpuplan.results.allocation import Allocation, Restart
from tpuplan.results.usage import BlockedDrain
from tpuplan.text.words import listed, owned
from tpuplan.views.layout import listing, page
from tpuplan.views.timing import maintenance_data, maintenance_view, queue_lines

_ARRIVALS = (EventKind.PLACED, EventKind.ADOPTED)
_STOP_KEYS = ("name", "priority", "cause", "owner")
_EDITS = ("updated", "renamed", "patched")


def must_restart(allocation: Allocation) -> list[Restart]:
    """`restarts` also has the slices that the plan stops, but for those that it frees."""
    names = {placed.name for placed in allocation.plan.slices if not placed.paused_for}
    names -= {stop.name for stop in allocation.stops}
    return [restart for restart in allocation.restarts if restart.name in names]


def changes_data(allocation: Allocation) -> dict[str, Any]:
    return {
        "restarts": [asdict(restart) for restart in allocation.restarts],
        "stops": [{key: getattr(stop, key) for key in _STOP_KEYS} for stop in allocation.stops],
        "blocked_drains": [asdict(drain) for drain in allocation.blocked_drains],
        "events": [
            {"slice": e.slice, "event": e.event, "cause": e.cause} for e in allocation.events
        ],
        "released": list(allocation.released),
        "notes": [asdict(note) for note in allocation.notes],
        "unmet": [{"name": note.slice, "reason": note.message} for note in allocation.unmet],
        "changed": allocation.changed,
        "maintenance": maintenance_data(allocation.maintenance),
    }


def changes_view(allocation: Allocation, most: int | None, *, queue: bool = True) -> Group:
    plan, notes = allocation.plan, allocation.notes
    # A Slice that is made again in place restarts, and has no event.
    owner = {placed.name: placed.request.owner for placed in plan.slices}
    owner |= {event.slice: event.owner for event in allocation.events}
    restarts = {restart.name: restart.cause for restart in must_restart(allocation)}
    runs = {placed.name for placed in plan.slices if placed.can_run}
    tried = {entry.name for entry in plan.unplaced}
    lines = dict(
        zip(
            (q.entry.name for q in allocation.queue),
            queue_lines(allocation.queue, allocation.time),
            strict=True,
        )
    )
    stops = {s.name: s.cause + "; start it again" * (s.name in runs) for s in allocation.stops}
    broken = {note.slice: note.message for note in notes if note.code == "broken"}
    changed = [
        f"{kind} {listed(names, most or len(names))}"
        for kind in _ARRIVALS
        if (names := [event.slice for event in allocation.events if event.event is kind])
    ]
    changed += [
        f"{owned(event.slice, event.owner)} is {event.event}: {event.cause}"
        for event in allocation.events
        if event.event not in _ARRIVALS
        and not any(event.slice in told for told in (restarts, stops))
    ]
    changed += [note.message for note in notes if note.code in _EDITS]
    blocking = {drain.slice for drain in allocation.blocked_drains}
    others = [
        note.message
        for note in notes
        if note.code not in ("broken", "changed", *_EDITS)
        and not (note.code == "stays" and note.slice in blocking)
    ]

    def causes(slices: dict[str, str]) -> list[str]:
        return [f"{owned(name, owner[name])}: {cause}" for name, cause in slices.items()]

    is_quiet = not (stops or restarts or changed)
    return page(
        "No slice changes." if is_quiet else None,
        # Every stop and restart is shown, however many: each is somebody's job.
        listing("Stopped", causes(stops), None, "bold red"),
        listing("Must restart", causes(restarts), None, "bold red"),
        listing("Changed", changed, most),
        listing("Broken", list(broken.values()), most, "bold red"),
        listing(
            "Not as requested", [note.message for note in allocation.unmet], most, "bold yellow"
        ),
        listing(
            "Unplaced",
            [
                *(line for name, line in lines.items() if name in tried),
                *waiting_lines(allocation.not_replaced),
            ],
            most,
            "bold yellow",
        ),
        listing(
            "Still waiting, as of an earlier run (--queue tries them again)",
            [line for name, line in lines.items() if queue and name not in tried],
            most,
            "bold yellow",
        ),
        listing("Blocked drains", drain_lines(allocation.blocked_drains), most, "bold yellow"),
        maintenance_view(
            allocation.maintenance, allocation.time, most and most // 2, ready="Ready, once applied"
        ),
        listing("Notes", others, most),
    )


def waiting_lines(entries: Sequence[Unplaced]) -> list[str]:
    return [
        f"{owned(e.name, e.owner)}{'' if e.request else ' (needs its requests file)'}: {e.reason}"
        for e in entries
    ]


def drain_lines(drains: Sequence[BlockedDrain]) -> list[str]:
    cubes: dict[tuple[str, str], list[str]] = {}
    for drain in drains:
        cubes.setdefault((drain.slice, drain.reason), []).append(drain.cube)
    return [f"{name} is on {listed(its, 4)}: {reason}" for (name, reason), its in cubes.items()]
