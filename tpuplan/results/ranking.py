"""The shapes of a size in order, each with its estimated step."""

from dataclasses import dataclass, field

from tpuplan.model.split import Split
from tpuplan.model.workload import Workload
from tpuplan.results.network import Network

Flags = dict[str, float | str]


@dataclass(frozen=True)
class Step:
    """Seconds by cause, with no overlap, and the split that gives them."""

    seconds: dict[str, float]
    hbm_gib: float
    flags: Flags = field(default_factory=dict)  # for MaxText; empty for a recommender
    axes: tuple[str, ...] = ()  # what x, y and z are used for
    within_chip: str | None = None  # what a chip's two devices are used for
    split: Split | None = None

    @property
    def total(self) -> float:
        return sum(self.seconds.values())


@dataclass(frozen=True)
class Offer:
    """Whether Google Cloud sells such a slice. None where nothing public says."""

    on_offer: bool | None = True
    reason: str | None = None


@dataclass(frozen=True)
class Candidate:
    network: Network
    offer: Offer
    step: Step | None = None
    refusal: str | None = None  # why the workload cannot run on it
    own_step: Step | None = None  # the same two, for the user's split
    own_refusal: str | None = None


@dataclass(frozen=True)
class Ranking:
    chips: int
    generation: str
    workload: Workload | None
    candidates: tuple[Candidate, ...]
    own_split: Split | None = None
    seconds_at_peak: float | None = None  # a lower bound: the model's FLOPs at the chips' peak

    @property
    def parameters(self) -> int | None:
        return self.workload.model.parameters if self.workload else None
