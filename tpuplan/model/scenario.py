"""What is simulated. Times are seconds."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from tpuplan.model.fleet import Fleet
from tpuplan.model.reliability import JobCosts, Lifetime
from tpuplan.model.request import Request


class JobOrder(NamedTuple):
    arrival: float
    duration: float
    request: Request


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
    orders: tuple[JobOrder, ...]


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
class Scenario:
    fleet: Fleet
    demand: FullQueue | Mix | JobTrace
    horizon: float
    lifetimes: dict[str, Lifetime] = field(default_factory=dict)  # of hosts, links and switches
    trace: FaultTrace | None = None
    costs: JobCosts = field(default_factory=JobCosts)
    resilient: bool = True


@dataclass(frozen=True)
class Policy:
    switched: bool = True
    backfill: bool = True
    preempt: bool = False
    spares: tuple[int, ...] = ()  # for each pod


@dataclass(frozen=True)
class Arrival:
    day: date
    cubes: int
    pod: str
