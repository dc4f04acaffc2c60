"""One job's time under random interruptions, exact however frequent they are.

A job computes for an interval and then writes a checkpoint. An interruption loses all since the
last one; the job then waits for hardware and restarts, and a restart can be interrupted too.
"""

from math import expm1, inf, log1p

from tpuplan.model.reliability import JobCosts
from tpuplan.results.goodput import JobTime
from tpuplan.text.units import DAY

_LARGEST_EXPONENT = 300


def best_interval(rate: float, checkpoint_time: float) -> float:
    """The root of r (t + w) + ln(1 - r t) = 0, which is near sqrt(2 w / r) for rare faults."""
    if not checkpoint_time or not rate:
        return inf if checkpoint_time else 0
    low, high = 0.0, 1 - 1e-15
    for _ in range(80):
        middle = (low + high) / 2
        too_short = middle + rate * checkpoint_time + log1p(-middle) > 0
        low, high = (middle, high) if too_short else (low, middle)
    return high / rate


def interval_for(rate: float, costs: JobCosts) -> float:
    if costs.checkpoint_interval is None:
        return best_interval(rate, costs.checkpoint_time)
    return costs.checkpoint_interval


def job_time(rate: float, costs: JobCosts, availability: float) -> JobTime:
    """`rate` is interruptions a second; `availability` is the share of time with hardware."""
    interval = interval_for(rate, costs)
    # Free checkpoints are taken all the time: the limit of ever shorter intervals.
    work = interval or 1e-12 / rate
    setbacks = expm1(min(rate * (work + costs.checkpoint_time), _LARGEST_EXPONENT))
    retries = expm1(min(rate * costs.restart_time, _LARGEST_EXPONENT))
    interruptions = setbacks * (1 + retries)
    lost = max(0, setbacks / rate - work - costs.checkpoint_time)
    with_hardware = interruptions * (1 / rate + costs.reconfigure_time)
    scale = availability / with_hardware
    return JobTime(
        interruptions * scale * DAY,
        interval,
        work * scale,
        lost * scale,
        costs.checkpoint_time * scale,
        setbacks * retries / rate * scale,
        1 - availability + interruptions * costs.reconfigure_time * scale,
    )
