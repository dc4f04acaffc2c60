"""Intervals that claim no more than the runs can show."""

from math import inf

from tpuplan.results.simulation import Estimate

_WIDEST_USEFUL = 0.25  # a share's margin: beyond it, the interval covers half of all there is


def interval(value: Estimate, most: float = inf) -> tuple[float, float] | None:
    """Cut to the values that are possible."""
    if value.margin is None:
        return None
    return max(0, value.mean - value.margin), min(most, value.mean + value.margin)


def is_too_wide(share: Estimate) -> bool:
    return share.margin is not None and share.margin > _WIDEST_USEFUL
