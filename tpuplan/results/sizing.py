"""What a demand needs, and what that costs."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from tpuplan.model.generation import Generation
from tpuplan.model.reliability import Reliability
from tpuplan.results.goodput import Shortfall


class Basis(StrEnum):
    """What kind of figure a layout's probability is."""

    EXACT = "exact"
    BOUND = "lower bound"
    SAMPLED = "sampled"


class Site(NamedTuple):
    """Where a pod must stand, for the requests that say."""

    zone: str | None = None
    reservation: str | None = None


@dataclass(frozen=True)
class Layout:
    """Hardware that serves a demand, and the chance that it does."""

    cubes_per_pod: tuple[int, ...]
    probability: float
    basis: Basis = Basis.EXACT
    interval: tuple[float, float] | None = None  # of 95%, where it is sampled
    samples: int = 0
    sites: tuple[Site, ...] = ()  # of each pod

    @property
    def cubes(self) -> int:
        return sum(self.cubes_per_pod)

    @property
    def pods(self) -> int:
        return len(self.cubes_per_pod)

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the most that the chance may be."""
        most = 1 if self.basis is Basis.BOUND else self.probability
        return self.interval or (self.probability, most)

    def __add__(self, other: "Layout") -> "Layout":
        """Both at once, on hardware that fails independently."""
        basis = max(self.basis, other.basis, key=list(Basis).index)
        low, high = (mine * theirs for mine, theirs in zip(self.ends, other.ends, strict=True))
        return Layout(
            self.cubes_per_pod + other.cubes_per_pod,
            self.probability * other.probability,
            basis,
            (low, high) if basis is Basis.SAMPLED else None,
            min(filter(None, (self.samples, other.samples)), default=0),
            self.sites + other.sites,
        )


@dataclass(frozen=True)
class CostRates:
    per_year: float
    per_chip_hour: float | None  # of useful work, if there is any
    per_pflop_hour: float | None


@dataclass(frozen=True)
class PodOrder:
    """Cubes to buy for one pod."""

    pod: str | None  # None for a new one
    owned: int
    added: int
    zone: str | None
    reservation: str | None


@dataclass(frozen=True)
class Purchase:
    layout: Layout
    spare_cubes: int
    cubes_to_buy: int | None
    pods_to_buy: int | None
    power_kw: float | None
    energy_kwh: CostRates | None
    co2e_kg: CostRates | None
    cost: CostRates | None
    price: float | None
    price_to_buy: float | None
    useful: float  # of the time of the chips that are asked for
    orders: tuple[PodOrder, ...] | None  # None with no fleet, or if no addition to it will do
    short: Shortfall | None = None
    wait_s: float | None = None  # for a trace, at the percentile


@dataclass(frozen=True)
class SizingRow:
    year: int
    generation: Generation
    slices: int
    chips: int
    cubes_lower_bound: int  # no layout with switches can do with fewer
    ocs: Purchase | None
    static: Purchase | None


@dataclass(frozen=True)
class Sizing:
    confidence: float
    rows: tuple[SizingRow, ...]
    assumptions: tuple[str, ...]
    reliability: Reliability
    has_fleet: bool  # to buy for
    max_wait: float | None = None  # for a trace, in which `confidence` is a share of its jobs
