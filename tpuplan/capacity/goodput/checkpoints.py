"""One job's time under random interruptions, exact however frequent they are.

A job computes for an interval and then writes a checkpoint. An interruption loses all since the
last one; the job then waits for hardware and restarts, and a restart can be interrupted too.
"""

from math import expm1, log1p

from tpuplan.model.reliability import JobCosts
from tpuplan.results.goodput import JobTime
from tpuplan.text.units import DAY

_LARGEST_EXPONENT = 300


def best_interval(rate: float, checkpoint_time: float) -> float:
    """The root of r (t + w) + ln(1 - r t) = 0, which is near sqrt(2 w / r) for rare faults."""
    if not checkpoint_time or not rate:
        return 0  # they cost nothing, or are needed only before a stop that is planned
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


def job_time(rate: float, costs: JobCosts, availability: float, speed: float = 1) -> JobTime:
    """`rate` is interruptions a second; `availability` is the share of time with hardware.

    At a `speed` below 1 its clock runs slow, and the difference counts as lost work.
    """
    interval, active = interval_for(rate, costs), availability * speed
    saving = costs.checkpoint_time if interval else 0
    if not (rate and speed):
        useful = active * (interval / (interval + saving) if interval else 1)
        return JobTime(
            0, interval, useful, availability - active, active - useful, 0, 1 - availability
        )
    rate /= speed
    # Free checkpoints are taken all the time: the limit of ever shorter intervals.
    work = interval or 1e-12 / rate
    setbacks = expm1(min(rate * (work + saving), _LARGEST_EXPONENT))
    retries = expm1(min(rate * costs.restart_time, _LARGEST_EXPONENT))
    interruptions = setbacks * (1 + retries)
    lost = max(0, setbacks / rate - work - saving)
    scale = active / (interruptions * (1 / rate + costs.reconfigure_time))
    return JobTime(
        interruptions * scale * DAY,
        interval,
        work * scale,
        lost * scale + availability - active,
        saving * scale,
        setbacks * retries / rate * scale,
        1 - availability + interruptions * costs.reconfigure_time * scale,
    )
