"""What happened to slices, as the history keeps it."""

from dataclasses import dataclass, field
from enum import StrEnum

from tpuplan.model.plan import Slice, Unplaced
from tpuplan.model.request import Request


class EventKind(StrEnum):
    PLACED = "placed"
    ADOPTED = "adopted"
    REPAIRED = "repaired"
    MOVED = "moved"
    REPLACED = "replaced"
    EVICTED = "evicted"
    RELEASED = "released"
    DEGRADED = "degraded"
    BROKEN = "broken"
    RESTORED = "restored"
    REWIRED = "rewired"
    FINISHED = "finished"
    PAUSED = "paused"
    RESUMED = "resumed"


@dataclass(frozen=True)
class Event:
    slice: str
    event: EventKind
    cause: str
    owner: str | None = None
    before: Slice | None = None


@dataclass(frozen=True)
class PlanChange:
    """One change of the plan, with all that is needed to undo it."""

    serial: int
    start: str | None  # the digests of the plans before and after
    to: str | None
    before: dict[str, Slice | None]  # by name, each slice that it touched
    waiting: dict[str, Unplaced | None]  # the same for requests that joined or left the queue
    terms: dict[str, Request]  # by name, for each slice of which only the terms changed
    sources: dict[str, str] = field(default_factory=dict)  # of the requests that left the plan
    finished: frozenset[str] = frozenset()  # the slices and waiting requests that it ended
