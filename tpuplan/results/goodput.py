"""What the availability models report."""

from dataclasses import dataclass
from datetime import date

from tpuplan.model.reliability import Reliability


@dataclass(frozen=True)
class Yield:
    """What one wiring delivers in slices of one size. Every figure is exact."""

    goodput: float
    expected: float
    slices: int  # that can all run with the confidence
    availability: float  # the chance that at least one can run


@dataclass(frozen=True)
class Shortfall:
    """How long, and how often, what is promised cannot all run."""

    hours_per_year: float
    times_per_year: float | None  # None if samples cannot tell


@dataclass(frozen=True)
class JobTime:
    """Where one job's time goes. The five shares sum to 1."""

    interruptions_per_day: float
    checkpoint_interval: float
    useful: float
    lost_work: float
    checkpoints: float
    restarts: float
    waiting: float


@dataclass(frozen=True)
class GoodputRow:
    chips: int
    host_availability: float
    ocs: Yield
    static: Yield
    ocs_strict: Yield | None  # only where links or switches can be down
    static_strict: Yield | None
    spare_cubes: int | None  # beside one slice, for it to run with the confidence
    cubes_for_one_more: int | None
    static_needs_host_availability: float | None
    ocs_job: JobTime
    static_job: JobTime
    ocs_strict_job: JobTime | None
    ocs_short: Shortfall  # of the slices that `ocs` is sure of


@dataclass(frozen=True)
class Chance:
    """That a request, or a set of them, can run. Exact unless it has an interval."""

    name: str
    probability: float
    spare_cubes: int | None
    interval: tuple[float, float] | None = None
    samples: int = 0
    short: Shortfall | None = None
    whole: "Chance | None" = None  # with every member, where the rest is for a gang's `min_count`


@dataclass(frozen=True)
class RequestChances:
    host_availability: float
    alone: tuple[Chance, ...]
    together: Chance
    static: Chance | None  # all together and whole, where a torus takes any box of cubes


@dataclass(frozen=True)
class Deployment:
    pod: str
    cubes: int
    first: date
    last: date
    chip_days_gained: int


@dataclass(frozen=True)
class Goodput:
    pods: int
    chips: int  # in service, which is what every share is a share of
    confidence: float
    rows: tuple[GoodputRow, ...]
    assumptions: tuple[str, ...]
    reliability: Reliability  # of the first row
    requests: tuple[RequestChances, ...] = ()
    deployment: tuple[Deployment, ...] = ()
