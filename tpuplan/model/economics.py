"""The prices and power figures that a planner states."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Economics:
    """The planner's own figures. Those in mappings are by generation."""

    pue: float = 1.1
    grid_kg_per_kwh: float = 0.475
    chip_watts: dict[str, float] = field(default_factory=dict)
    idle_watts: dict[str, float] = field(default_factory=dict)
    chip_price: dict[str, float] = field(default_factory=dict)
    pod_price: dict[str, float] = field(default_factory=dict)
    kwh_price: float | None = None
    lifetime_years: float = 5
    upkeep: float = 0  # a year, as a share of the price
