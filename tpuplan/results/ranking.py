"""The shapes of a size in order, each with its estimated step."""

from dataclasses import dataclass

from tpuplan.model.workload import Workload
from tpuplan.results.network import Network


@dataclass(frozen=True)
class Step:
    """Seconds by cause, with no overlap, and the split that gives them."""

    seconds: dict[str, float]
    hbm_gib: float
    flags: dict[str, float]  # for MaxText; empty for a recommender
    axes: tuple[str, ...] = ()  # what x, y and z are used for

    @property
    def total(self) -> float:
        return sum(self.seconds.values())


@dataclass(frozen=True)
class Candidate:
    network: Network
    step: Step | None = None
    refusal: str | None = None  # why the workload cannot run on it


@dataclass(frozen=True)
class Ranking:
    chips: int
    generation: str
    workload: Workload | None
    candidates: tuple[Candidate, ...]
