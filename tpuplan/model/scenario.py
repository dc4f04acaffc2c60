"""What is simulated. Times are seconds."""

from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from tpuplan.model.fleet import Fleet
from tpuplan.model.job_orders import JobOrders
from tpuplan.model.reliability import JobCosts, Lifetime
from tpuplan.model.request import Request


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


class Outage(NamedTuple):
    start: float
    end: float
    node: str


@dataclass(frozen=True)
class FaultTrace:
    outages: tuple[Outage, ...]
    length: float
    servers: int  # that were watched, with those that never failed
    hosts: dict[str, tuple[str, str, int]] | None = None  # if the nodes are the fleet's own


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
    horizon: float
    lifetimes: dict[str, Lifetime] = field(default_factory=dict)  # of hosts, links and switches
    trace: FaultTrace | None = None
    costs: JobCosts = field(default_factory=JobCosts)
    resilient: bool = True
    pattern: FaultPattern = FaultPattern()

    @property
    def is_random(self) -> bool:
        """Whether one run can differ from the next."""
        is_dealt = self.trace is not None and self.trace.hosts is None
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
