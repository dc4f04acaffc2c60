"""The estimates that are shown beside each slice of a plan."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SliceFigures:
    """What a plan shows beside a slice. The rates are those of the slice intact."""

    bisection_gb_per_s: float
    all_to_all_gb_per_s_per_chip: float
    availability: float


@dataclass(frozen=True)
class PlanFigures:
    slices: dict[str, SliceFigures]
    host_availability: float
