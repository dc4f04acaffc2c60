"""What the availability models report."""

from dataclasses import dataclass
from datetime import date

from tpuplan.model.reliability import Availability, JobCosts


@dataclass(frozen=True)
class Yield:
    """What one wiring delivers in slices of one size. Every figure is exact."""

    goodput: float
    expected: float
    slices: int  # that can all run with the confidence
    availability: float  # the chance that at least one can run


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
    ocs_job: JobTime | None = None
    static_job: JobTime | None = None


@dataclass(frozen=True)
class Chance:
    """That a request, or a set of them, can run. Exact unless it has an interval."""

    name: str
    probability: float
    spare_cubes: int | None
    interval: tuple[float, float] | None = None
    samples: int = 0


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
    costs: JobCosts | None = None
    requests: tuple[tuple[Availability, tuple[Chance, ...], Chance], ...] = ()  # each alone; all
    deployment: tuple[Deployment, ...] = ()
