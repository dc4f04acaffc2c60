"""What an allocation answers."""

from dataclasses import dataclass

from tpuplan.model.circuit import SwitchChange
from tpuplan.model.fleet import Fleet
from tpuplan.model.history import Event
from tpuplan.model.plan import Plan
from tpuplan.results.usage import BlockedDrain, PodUsage


@dataclass(frozen=True)
class Restart:
    name: str
    cause: str


@dataclass(frozen=True)
class Stop:
    """A running slice that the plan takes off its chips."""

    name: str
    priority: int
    cause: str
    owner: str | None = None


@dataclass(frozen=True)
class Note:
    """Something that an operator should know, with a stable code."""

    code: str
    message: str
    slice: str | None = None


@dataclass(frozen=True)
class Allocation:
    """A proved plan, and the way to it from the plan before."""

    plan: Plan
    fleet: Fleet
    previous: Plan | None
    changes: tuple[SwitchChange, ...]
    restarts: tuple[Restart, ...]
    released: tuple[str, ...]
    notes: tuple[Note, ...]
    usage: tuple[PodUsage, ...]
    changed: bool
    stops: tuple[Stop, ...] = ()
    events: tuple[Event, ...] = ()
    blocked_drains: tuple[BlockedDrain, ...] = ()

    @property
    def unmet(self) -> tuple[Note, ...]:
        """A note for each running slice that is not as its request now says."""
        return tuple(note for note in self.notes if note.code == "changed")
