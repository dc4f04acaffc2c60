"""What an allocation answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tpuplan.model.circuit import SwitchChange
from tpuplan.model.fleet import Fleet
from tpuplan.model.history import Event
from tpuplan.model.plan import Plan, SolverReport, Unplaced
from tpuplan.results.note import Note
from tpuplan.results.timing import MaintenanceOutlook, Queued
from tpuplan.results.usage import BlockedDrain, PodUsage
from tpuplan.text.words import listed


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
    heir: str | None = None  # the request that it makes room for


@dataclass(frozen=True)
class RepairReport:
    """The repairs of a run that leaves some slice short of cubes."""

    repaired: int
    chips: int  # in those
    broken: int
    proved: bool  # that no other choice, within what was allowed, brings back more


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
    repairs: RepairReport | None = None
    placing: SolverReport | None = None  # of the requests alone, where any were placed
    is_fresh: bool = False  # it started over, as if nothing were running
    only_finishes: bool = False  # and leaves all else to `sync`
    time: int = 0  # in seconds since 1970
    queue: tuple[Queued, ...] = ()
    maintenance: MaintenanceOutlook = field(default_factory=MaintenanceOutlook)
    inventory: Fleet | None = None  # as it was given, with no switch taken out for a window
    down: Mapping[str, frozenset[str]] = field(default_factory=dict)  # the failed parts, by pod

    @property
    def not_replaced(self) -> tuple[Unplaced, ...]:
        """The replacements that did not fit, so that the old slice runs on."""
        waiting = {entry.name for entry in self.plan.waiting}
        return tuple(entry for entry in self.plan.unplaced if entry.name not in waiting)

    @property
    def out_of_date(self) -> str | None:
        """Why `--check` fails, if it does."""
        if self.unmet:
            return f"Not as requested: {listed(note.slice for note in self.unmet)}."
        message = "The plan is out of date; run `tpuplan allocate` without --check."
        return message if self.changed else None

    @property
    def unmet(self) -> tuple[Note, ...]:
        """A note for each running slice that is not as its request now says."""
        return tuple(note for note in self.notes if note.code == "changed")
