"""The shapes of a size in order, each with its estimated step."""

from dataclasses import dataclass, field

from tpuplan.model.reliability import Reliability
from tpuplan.model.split import Split
from tpuplan.model.workload import Workload
from tpuplan.results.network import Network

Flags = dict[str, float | str]


@dataclass(frozen=True)
class Step:
    """Seconds by cause, less what is hidden behind computing, and the split that gives them."""

    seconds: dict[str, float]
    hbm_gib: float
    low: float  # the range of its total
    high: float
    flags: Flags = field(default_factory=dict)  # for MaxText; empty for a recommender
    axes: tuple[str, ...] = ()  # what x, y and z are used for
    within_chip: str | None = None  # what a chip's two devices are used for
    split: Split | None = None
    kept: tuple[str, ...] = ()  # the parts of a layer that are not computed again

    @property
    def total(self) -> float:
        return sum(self.seconds.values())


@dataclass(frozen=True)
class Offer:
    """Whether Google Cloud sells such a slice. None where nothing public says."""

    on_offer: bool | None = True
    reason: str | None = None


@dataclass(frozen=True)
class RunLength:
    """The median and p90 are over failures. Low and high are the medians of the step's range."""

    days: float
    days_p90: float
    days_low: float
    days_high: float
    energy_kwh: float | None
    co2e_kg: float | None
    cost: float | None


@dataclass(frozen=True)
class Candidate:
    network: Network
    offer: Offer
    step: Step | None = None
    refusal: str | None = None  # why the workload cannot run on it
    own_step: Step | None = None  # the same two, for the user's split
    own_refusal: str | None = None
    tie: int | None = None  # the same for those that the model cannot tell apart
    run: RunLength | None = None


@dataclass(frozen=True)
class Ranking:
    chips: int
    generation: str
    workload: Workload | None
    candidates: tuple[Candidate, ...]
    own_split: Split | None = None
    seconds_at_peak: float | None = None  # a lower bound: the model's FLOPs at the chips' peak
    notes: tuple[str, ...] = ()  # on how the steps are estimated
    scale: float | None = None  # by which they were brought to a measured one
    tokens: float | None = None
    reliability: Reliability | None = None

    @property
    def parameters(self) -> int | None:
        return self.workload.model.parameters if self.workload else None
