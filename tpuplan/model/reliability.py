"""How often parts fail, and what an interruption costs. Times are seconds."""

from dataclasses import dataclass

from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import DAY

CUBE_LINKS = 96
PARTS_A_CUBE = {"host": 16, "link": CUBE_LINKS, "switch": 48}  # at the most
DEFAULT_CONFIDENCE = 0.97
DEFAULT_HOST_AVAILABILITY = 0.999

# From the shares that fail each day, as Zu et al. (NSDI 2024) are reported to give them.
PUBLISHED_MTBF = {"host": DAY / 0.0008, "link": DAY / 0.00005, "switch": DAY / 0.0004}


@dataclass(frozen=True)
class Lifetime:
    """The mean time that a part works, and the mean time that it then takes to mend."""

    mtbf: float
    mttr: float

    @property
    def availability(self) -> float:
        return self.mtbf / (self.mtbf + self.mttr)


@dataclass(frozen=True)
class Availability:
    """The chance that one part of each kind is up. Parts fail independently."""

    host: float
    link: float = 1.0
    switch: float = 1.0

    @property
    def optics_fail(self) -> bool:
        return min(self.link, self.switch) < 1


@dataclass(frozen=True)
class JobCosts:
    checkpoint_time: float = 0
    restart_time: float = 0
    reconfigure_time: float = 0
    checkpoint_interval: float | None = None  # None takes the best one


def check_confidence(confidence: float) -> None:
    if not 0 < confidence < 1:
        raise BadValue("bad-value", "a confidence lies strictly between 0 and 1; try 0.97 or 99.9%")
