"""What a demand needs, and what that costs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """Hardware that serves a demand, and the exact chance that it does."""

    cubes: int
    pods: int
    probability: float

    def __add__(self, other: "Layout") -> "Layout":
        chance = self.probability * other.probability
        return Layout(self.cubes + other.cubes, self.pods + other.pods, chance)


@dataclass(frozen=True)
class Amount:
    per_year: float
    per_chip_hour: float
    per_pflop_hour: float


@dataclass(frozen=True)
class Purchase:
    layout: Layout
    spare_cubes: int
    cubes_to_buy: int | None
    pods_to_buy: int | None
    power_kw: float | None
    energy_kwh: Amount | None
    co2e_kg: Amount | None
    cost: Amount | None


@dataclass(frozen=True)
class SizingRow:
    year: int
    generation: str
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
