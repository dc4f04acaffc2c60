"""What faults do to one running job, by the planner's own rule.

A dead host or cube interrupts it. So does a lost link or switch, unless its slice is resilient.
That one runs on, and is taken to run at the share of links that its worst axis has left.
"""

from collections.abc import Iterable
from dataclasses import replace
from math import prod

from tpuplan.capacity.availability import slice_counts
from tpuplan.capacity.availability.distribution import binomial
from tpuplan.capacity.availability.slice_counts import Stock
from tpuplan.capacity.goodput.checkpoints import job_time
from tpuplan.model.reliability import CUBE_LINKS, Availability, Reliability
from tpuplan.results.goodput import JobTime
from tpuplan.topology.cube import AXES, CUBE_CHIPS, HOST_CHIPS, SWITCHES

_AN_AXIS = len(SWITCHES) // len(AXES)


def interruption_rate(
    chips: int, reliability: Reliability, *, resilient: bool, switched: bool = True
) -> float:
    """A second, while it runs."""
    cubes = chips // CUBE_CHIPS
    parts = {"host": max(1, chips // HOST_CHIPS), "cube": max(1, cubes)}
    if cubes and not resilient:
        parts |= {"link": CUBE_LINKS * cubes, "switch": len(SWITCHES) * switched}
    return sum(count * reliability.rate(part) for part, count in parts.items())


def speed(cubes: int, switches_down: int) -> float:
    """With so many down on one axis. Half of a lone cube's bisection needs no switch."""
    return 1 - switches_down / (_AN_AXIS * (2 if cubes == 1 else 1))


def mean_speed(cubes: int, switch_up: float, down_today: int = 0) -> float:
    """Those that are down today are taken to be on one axis."""
    today = min(down_today, _AN_AXIS), *[0] * (len(AXES) - 1)
    axes = [(down, binomial(_AN_AXIS - down, 1 - switch_up)) for down in today]
    worst = sum(
        1 - prod(1 - more.at_least(count - down) for down, more in axes)
        for count in range(1, _AN_AXIS + 1)
    )
    return 1 - worst * (1 - speed(cubes, 1))


def slice_time(
    chips: int,
    reliability: Reliability,
    availability: float,
    *,
    resilient: bool,
    switched: bool = True,
    down_today: int = 0,
) -> JobTime:
    cubes, costs = chips // CUBE_CHIPS, reliability.costs
    is_rewired = switched and cubes > 0
    switch_up = reliability.availability.switch
    return job_time(
        interruption_rate(chips, reliability, resilient=resilient, switched=switched),
        costs if is_rewired else replace(costs, reconfigure_time=0),
        availability,
        mean_speed(cubes, switch_up, down_today) if is_rewired and resilient else 1,
    )


def job_on(
    stocks: Iterable[Stock], chips: int, reliability: Reliability, *, resilient: bool
) -> JobTime:
    """With those pods to itself. A resilient job keeps its place through lost optics."""
    parts, down, stocks = reliability.availability, [], list(stocks)

    def as_it_sees(stock: Stock) -> Stock:
        down.append(stock.switches_down)
        return replace(stock, switches_down=0) if resilient and stock.switches_down else stock

    def chance(of: Availability) -> float:
        roomy = (as_it_sees(its) for its in stocks if its.installed * CUBE_CHIPS >= chips)
        return slice_counts.chance_of_one(roomy, chips, of, resilient)

    up = chance(replace(parts, link=1, switch=1) if resilient else parts)
    if resilient and up and parts.optics_fail:
        # Once stopped, it needs a place again. Two parts bar one, until the first is mended.
        lives = reliability.lifetimes
        wait = max(lives[part].mttr for part in ("link", "switch") if part in lives) / 2
        stops = interruption_rate(chips, reliability, resilient=True)
        up /= 1 + stops * wait * max(0, 1 - chance(parts) / up)
    return slice_time(chips, reliability, up, resilient=resilient, down_today=min(down, default=0))
