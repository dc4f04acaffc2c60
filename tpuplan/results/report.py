"""A fleet and its plan, with everything that is shown of them."""

from dataclasses import dataclass
from enum import StrEnum

from tpuplan.model.circuit import SwitchChange
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan, Slice
from tpuplan.model.problem import Problem
from tpuplan.results.history import Entry, Log, LoggedEvent
from tpuplan.results.slice_figures import PlanFigures
from tpuplan.results.status import Status
from tpuplan.results.timing import Queued


class Condition(StrEnum):
    """How a slice fares on today's fleet, the worst first."""

    DOWN = "down"  # by a failure that the plan has not met
    BROKEN = "broken"
    PAUSED = "paused"
    AT_RISK = "at risk"
    DEGRADED = "degraded"
    OK = "ok"

    @property
    def runs(self) -> bool:
        return self not in (Condition.DOWN, Condition.BROKEN, Condition.PAUSED)


class Since(StrEnum):
    """What the fleet has done to a slice since the plan was made."""

    FAILED = "failed"
    MENDED = "mended"


@dataclass(frozen=True)
class Trouble:
    """What is wrong with a slice, or with the plan's record of it."""

    slice: Slice
    condition: Condition
    causes: tuple[str, ...]
    since: Since | None
    repaired: Slice | None = None  # as a plain `allocate` would leave it, if it could then run


@dataclass(frozen=True)
class WaitingRequest:
    queued: Queued
    reason_now: str | None  # only if the recorded one is out of date
    has_room: bool


@dataclass(frozen=True)
class LastChange:
    entry: Entry | None  # none if the history does not lead to this plan
    restarts: tuple[LoggedEvent, ...] = ()
    stops: tuple[LoggedEvent, ...] = ()


@dataclass(frozen=True)
class Report:
    fleet: Fleet
    plan: Plan
    status: Status
    figures: PlanFigures
    changes: tuple[SwitchChange, ...]
    problems: tuple[Problem, ...]  # why the plan no longer holds on this fleet
    troubles: dict[str, Trouble]  # by slice
    waits: tuple[WaitingRequest, ...]
    last_change: LastChange
    history: Log
    unread: tuple[Problem, ...]  # why the history or the state is left out

    def condition_of(self, name: str) -> Condition:
        return self.troubles[name].condition if name in self.troubles else Condition.OK
