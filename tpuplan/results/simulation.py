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
