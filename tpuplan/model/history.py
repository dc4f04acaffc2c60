"""What a simulation reports."""

from dataclasses import dataclass
from typing import NamedTuple

from tpuplan.model.scenario import Policy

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
    chips: int
    jobs: float  # a run
    mean_seconds: Estimate
    longest_seconds: float


@dataclass(frozen=True)
class PolicyResult:
    name: str
    policy: Policy
    fates: dict[str, Estimate]  # shares that sum to 1
    counts: dict[str, Estimate]
    waits: tuple[Wait, ...]
    timeline: tuple[float, ...]  # the share of chips in running jobs, in equal spans of time


@dataclass(frozen=True)
class Simulation:
    chips: int
    days: float
    runs: int
    seed: int
    results: tuple[PolicyResult, ...]  # with switches, static, then any variants
    assumptions: tuple[str, ...]


@dataclass(frozen=True)
class StragglerPolicy:
    """Times are in units of the median worker's."""

    name: str
    group_side: int | None
    mean: float
    p99: float
    extra_capacity: float


@dataclass(frozen=True)
class StragglerAdvice:
    workers: int
    policies: tuple[StragglerPolicy, ...]
    for_linear_work: StragglerPolicy
    for_other_work: StragglerPolicy
    assumptions: tuple[str, ...]
