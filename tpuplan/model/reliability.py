"""How often parts fail, and what an interruption costs. Times are seconds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import exp, inf
from typing import NamedTuple

from tpuplan.model.fault_trace import FaultTrace
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import DAY, HOUR, MINUTE

CUBE_LINKS = 96
PARTS_A_CUBE = {"host": 16, "link": CUBE_LINKS, "switch": 48, "cube": 1}  # at the most
PARTS = tuple(PARTS_A_CUBE)
DEFAULT_CONFIDENCE = 0.97
DEFAULT_MTTR = 30 * HOUR  # none is public; with this one, hosts are up 99.9% of the time

# From the shares that fail each day, as Zu et al. (NSDI 2024) are reported to give them.
PUBLISHED_MTBF = {"host": DAY / 0.0008, "link": DAY / 0.00005, "switch": DAY / 0.0004}


@dataclass(frozen=True)
class Lifetime:
    """The mean time that a part works, and the mean time that it then takes to mend."""

    mtbf: float
    mttr: float
    stated: float | None = None  # its availability, if that was given, to the last digit

    @classmethod
    def with_availability(cls, mtbf: float, up: float) -> "Lifetime":
        return cls(mtbf, mtbf * (1 - up) / up if up else inf, up)

    @property
    def availability(self) -> float:
        return self.mtbf / (self.mtbf + self.mttr) if self.stated is None else self.stated


@dataclass(frozen=True)
class Availability:
    """The chance that one part of each kind is up. Parts fail independently."""

    host: float = 1.0
    link: float = 1.0
    switch: float = 1.0
    cube: float = 1.0  # as a whole rack

    @property
    def optics_fail(self) -> bool:
        return min(self.link, self.switch) < 1


@dataclass(frozen=True)
class JobCosts:
    checkpoint_time: float = 0
    restart_time: float = 0
    reconfigure_time: float = 0
    checkpoint_interval: float | None = None  # None takes the best one


class Fit(NamedTuple):
    """How well a trace fixes one kind's lifetime. The intervals are of 95%."""

    faults: int
    mtbf: tuple[float, float]
    mttr: tuple[float, float]


@dataclass(frozen=True)
class Reliability:
    """All the faults and costs that an estimate assumes. A part with no lifetime does not fail."""

    lifetimes: Mapping[str, Lifetime] = field(default_factory=dict, hash=False)
    costs: JobCosts = JobCosts()
    trace: FaultTrace | None = field(default=None, hash=False)
    fits: Mapping[str, Fit] = field(default_factory=dict, hash=False)  # to that trace
    is_default: bool = False  # nobody has given any faults

    @property
    def availability(self) -> Availability:
        return self.unmended_for(0)

    def unmended_for(self, seconds: float) -> Availability:
        """The chance that a part is up, and does not fail within this time."""
        lives = self.lifetimes.items()
        return Availability(**{k: v.availability * exp(-seconds / v.mtbf) for k, v in lives})

    def rate(self, part: str) -> float:
        """Faults a second, of one that works."""
        return 1 / self.lifetimes[part].mtbf if part in self.lifetimes else 0


DEFAULT_RELIABILITY = Reliability(
    {part: Lifetime(mtbf, DEFAULT_MTTR) for part, mtbf in PUBLISHED_MTBF.items()},
    JobCosts(5 * MINUTE, 10 * MINUTE),
    is_default=True,
)


def check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise BadValue("bad-value", "a confidence lies strictly between 0 and 1; try 0.97 or 99.9%")
