"""How long a whole run takes, through failures, checkpoints and restarts."""

from math import ceil, exp, expm1, lgamma, log, sqrt
from statistics import NormalDist

from tpuplan.capacity.goodput.checkpoints import interval_for
from tpuplan.capacity.goodput.job import interruption_rate, mean_speed
from tpuplan.capacity.sizing.footprint import watts_of
from tpuplan.model.economics import Economics
from tpuplan.model.generation import Generation
from tpuplan.model.reliability import Reliability
from tpuplan.results.ranking import RunLength, Step
from tpuplan.text.units import DAY, HOUR, YEAR
from tpuplan.topology.cube import CUBE_CHIPS

_MANY_SETBACKS, _LARGEST_EXPONENT = 100, 100
_NORMAL = NormalDist()


def run_length(
    step: Step,
    steps: float,
    chip: Generation,
    chips: int,
    slices: int,
    reliability: Reliability,
    economics: Economics,
) -> RunLength:
    """A spare is taken to be there whenever one is needed."""

    def seconds(a_step: float, share: float) -> float:
        return quantile(steps * a_step, chips, slices, reliability, share)

    median, every = seconds(step.total, 0.5), chips * slices
    energy = cost = None
    if watts := watts_of(chip.name, economics):
        energy = every * watts[0] * economics.pue / 1000 * median / HOUR
    if chip.name in economics.chip_price:
        price = every * economics.chip_price[chip.name]
        price += economics.pod_price.get(chip.name, 0) * every / (chip.max_cubes * CUBE_CHIPS)
        cost = price * (1 / economics.lifetime_years + economics.upkeep) * median / YEAR
        cost += (energy or 0) * (economics.kwh_price or 0)
    days = median, seconds(step.total, 0.9), seconds(step.low, 0.5), seconds(step.high, 0.5)
    median_days, p90, low, high = (time / DAY for time in days)
    carbon = None if energy is None else energy * economics.grid_kg_per_kwh
    return RunLength(median_days, p90, low, high, energy, carbon, cost)


def quantile(work: float, chips: int, slices: int, reliability: Reliability, share: float) -> float:
    """Of the seconds to do so much work. The sum of so many setbacks is taken to be normal."""
    cubes, costs = chips // CUBE_CHIPS, reliability.costs
    speed = max(1e-9, mean_speed(cubes, reliability.availability.switch)) if cubes else 1
    rate = slices * interruption_rate(chips, reliability, resilient=True)
    interval, rate = min(work, interval_for(rate, costs)), rate / speed
    saves = ceil(work / interval) - 1 if interval else 0
    least = work + saves * costs.checkpoint_time + costs.reconfigure_time * bool(cubes)
    if not rate:
        return least / speed
    span = least / (saves + 1) if interval else 1e-6 / rate  # that an interruption may lose
    retries = expm1(min(rate * span, _LARGEST_EXPONENT))
    setbacks = least / span * retries
    restart = costs.restart_time + costs.reconfigure_time * bool(cubes)
    mean = 1 / rate - span / retries + expm1(min(rate * restart, _LARGEST_EXPONENT)) / rate
    spread = min(span / sqrt(12), 1 / rate)
    if setbacks > _MANY_SETBACKS:
        deviation = sqrt(setbacks * (spread**2 + mean**2 * (1 + retries)))
        return (least + setbacks * mean + _NORMAL.inv_cdf(share) * deviation) / speed
    counts = range(1, ceil(setbacks + 8 * sqrt(setbacks) + 8))
    chances = [exp(n * log(setbacks) - setbacks - lgamma(n + 1)) for n in counts]
    low, high = 0.0, len(counts) * (mean + 4 * spread)
    for _ in range(40):
        lost = (low + high) / 2
        within = (_NORMAL.cdf((lost - n * mean) / (spread * sqrt(n))) for n in counts)
        chance = exp(-setbacks) + sum(c * w for c, w in zip(chances, within, strict=True))
        low, high = (low, lost) if chance >= share else (lost, high)
    return (least + low) / speed
