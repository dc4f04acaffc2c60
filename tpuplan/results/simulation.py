"""What a simulation reports."""

from array import array
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from tpuplan.model.job_orders import JobOrder
from tpuplan.model.problem import Problem
from tpuplan.model.reliability import Reliability
from tpuplan.model.request import Request
from tpuplan.model.scenario import Setup

# Where a chip-hour can go.
FATES = (
    "useful",
    "checkpointing",
    "lost_work",
    "restarting",
    "failed",
    "stranded",
    "fragmented",
    "idle",
)


class Estimate(NamedTuple):
    """A mean over runs, and the half-width of its 95% interval: None for a single run."""

    mean: float
    margin: float | None


@dataclass(frozen=True)
class Wait:
    """Jobs' whole times in the queue, so far as the run saw them."""

    chips: int  # the most that one of them has
    jobs: float  # a run
    mean_seconds: Estimate
    longest_seconds: float  # at a stretch
    p50_seconds: float
    p95_seconds: float | None  # None if too few jobs were drawn to tell


class JobLog:
    """The jobs of one run in order of arrival, as columns: a trace may have millions.

    A time is infinite if the run did not see it, and so is the wait of a job that never started.
    """

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.rows, self.restarts = array("L"), array("L")
        self.arrivals, self.durations = array("d"), array("d")
        self.starts, self.ends, self.waits = array("d"), array("d"), array("d")

    def add(self, order: JobOrder) -> None:
        self.requests.append(order.request)
        self.rows.append(order.row or len(self.requests))
        self.restarts.append(0)
        self.arrivals.append(order.arrival)
        self.durations.append(order.duration)
        for column in (self.starts, self.ends, self.waits):
            column.append(inf)


@dataclass(frozen=True)
class PolicyResult:
    name: str
    policy: Setup
    fates: dict[str, Estimate]  # shares that sum to 1
    counts: dict[str, Estimate]
    waits: tuple[Wait, ...]
    timeline: tuple[float, ...]  # the share of chips in running jobs, in equal spans of time
    wait: Wait | None  # of all sizes together
    logs: tuple[JobLog, ...]  # one a run, if they were asked for
    days: float  # the mean, where each run lasts until its last job ends


@dataclass(frozen=True)
class Simulation:
    chips: int
    days: float
    runs: int
    seed: int
    results: tuple[PolicyResult, ...]  # with switches, static, then any variants
    assumptions: tuple[str, ...]
    is_random: bool
    warnings: tuple[Problem, ...]
    reliability: Reliability
    static_model: str
