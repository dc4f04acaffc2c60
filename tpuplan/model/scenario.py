"""What is simulated. Times are seconds."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum

from tpuplan.model.fleet import Fleet
from tpuplan.model.job_orders import JobOrders
from tpuplan.model.reliability import Lifetime, Reliability
from tpuplan.model.request import Request
from tpuplan.text.units import DAY, YEAR


@dataclass(frozen=True)
class FullQueue:
    """Endless jobs of one shape, with always one more waiting."""

    request: Request


@dataclass(frozen=True)
class Mix:
    """Random arrivals in the production mix, asking for a share of the fleet's chip-hours."""

    load: float
    mean_duration: float


@dataclass(frozen=True)
class JobTrace:
    orders: JobOrders  # in order of arrival
    reading: str = ""  # what its file was taken for, and what was assumed, skipped or rounded


@dataclass(frozen=True)
class FaultPattern:
    """How random faults differ from exponential and alike. The means stay as they are given."""

    life_shape: float = 1  # of a Weibull distribution
    repair_shape: float = 1
    offender_share: float = 0  # of hosts
    offender_factor: float = 10  # how much more often they fail than the others


@dataclass(frozen=True)
class Scenario:
    fleet: Fleet
    demand: FullQueue | Mix | JobTrace
    days: float | None  # None runs a job trace to its end
    reliability: Reliability = field(default_factory=Reliability)
    resilient: bool = True
    pattern: FaultPattern = FaultPattern()

    @property
    def length(self) -> float:
        """As asked; or, for a trace, if no job waited."""
        if self.days is None and isinstance(self.demand, JobTrace):
            return max(1, self.demand.orders.end)
        return (self.days or 0) * DAY

    @property
    def horizon(self) -> float:
        """No run is longer, as some job may never get its hardware."""
        return self.length + (max(YEAR, 3 * self.length) if self.days is None else 0)

    @property
    def lifetimes(self) -> dict[str, Lifetime]:
        """Of the kinds of part whose faults are drawn, and not replayed."""
        replayed = self.reliability.trace.spells if self.reliability.trace else ()
        return {k: v for k, v in self.reliability.lifetimes.items() if k not in replayed}

    @property
    def is_random(self) -> bool:
        """Whether one run can differ from the next."""
        is_dealt = (trace := self.reliability.trace) is not None and trace.parts is None
        return bool(self.lifetimes) or is_dealt or isinstance(self.demand, Mix)


class Queue(StrEnum):
    """Who may pass a blocked job."""

    EASY = "easy"  # as `allocate` when every request has a duration
    PRIORITY = "priority"  # as `allocate` when none has
    GREEDY = "greedy"
    BACKFILL = "backfill"
    FIFO = "fifo"

    @property
    def label(self) -> str:
        return self.name if self in (Queue.EASY, Queue.FIFO) else self.value


@dataclass(frozen=True)
class Setup:
    switched: bool = True
    queue: Queue = Queue.EASY
    preempt: bool = False
    spares: tuple[int, ...] = ()  # for each pod


@dataclass(frozen=True)
class Arrival:
    day: date
    cubes: int
    pod: str
