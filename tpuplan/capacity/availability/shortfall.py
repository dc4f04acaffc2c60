"""A chance for one instant, as hours a year and as a number of spells."""

from collections.abc import Callable
from math import log

from tpuplan.model.reliability import Availability, Reliability
from tpuplan.results.goodput import Shortfall
from tpuplan.text.units import HOUR, YEAR

_TOO_RARE = 1e-12


def shortfall(
    chance: float,
    reliability: Reliability,
    chance_with: Callable[[Availability], float] | None = None,
    *,
    samples: int = 0,
) -> Shortfall:
    """Spells begin as fast as the chance would fall if nothing were mended.

    If `chance_with` draws `samples`, they must be the same ones on each call.
    """
    hours, lives = (1 - chance) * YEAR / HOUR, reliability.lifetimes.values()
    if not lives:
        return Shortfall(hours, 0)
    if not chance_with:
        return Shortfall(hours, None)
    # A step that moves enough samples to be seen, and is still short beside a repair.
    step = max(1, min(life.mttr for life in lives) / 8) if samples else 1
    now, later = (1 - chance_with(reliability.unmended_for(time)) for time in (0, step))
    if samples and (later - now) * samples < 25:
        return Shortfall(hours, None)
    growth = log(later / now) * now if now > _TOO_RARE and later > now else later - now
    return Shortfall(hours, max(0, growth) / step * YEAR)
