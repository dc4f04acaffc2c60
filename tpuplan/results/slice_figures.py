"""The estimates that are shown beside each slice of a plan."""

from dataclasses import dataclass

from tpuplan.model.reliability import Reliability


@dataclass(frozen=True)
class SliceFigures:
    """What a plan shows beside a slice. A degraded one has at most these rates."""

    bisection_gb_per_s: float
    all_to_all_gb_per_s_per_chip: float
    availability: float
    interruptions_per_day: float
    useful: float
    is_upper_bound: bool
    intact_bisection_gb_per_s: float
    intact_all_to_all_gb_per_s_per_chip: float
    expected_all_to_all_gb_per_s_per_chip: float
    expected_all_to_all_low: float
    expected_all_to_all_high: float


@dataclass(frozen=True)
class PlanFigures:
    slices: dict[str, SliceFigures]
    reliability: Reliability
