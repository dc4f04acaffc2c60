"""Streams of jobs in order of arrival. A seed gives the same stream whatever the policy."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, count
from math import log
from random import Random

from tpuplan.capacity.workloads.production_mix import mix_requests
from tpuplan.model.components import cubes_in_service
from tpuplan.model.fleet import Fleet
from tpuplan.model.job_orders import JobOrder
from tpuplan.model.request import Request
from tpuplan.model.scenario import JobTrace, Mix, Scenario
from tpuplan.topology.cube import CUBE_CHIPS

PRIORITIES = 3


def orders(scenario: Scenario, seed: str) -> Iterator[JobOrder]:
    if isinstance(scenario.demand, Mix):
        return _random_orders(scenario, scenario.demand, Random(f"{seed} jobs"))
    return iter(scenario.demand.orders if isinstance(scenario.demand, JobTrace) else ())


def mix_for(fleet: Fleet) -> dict[Request, float]:
    """The production mix, less the shapes that are larger than every pod."""
    largest = max(Counter(pod for pod, _ in cubes_in_service(fleet)).values())
    return {r: weight for r, weight in mix_requests().items() if r.shape.cubes <= largest}


def arrival_rate(fleet: Fleet, demand: Mix) -> float:
    mix = mix_for(fleet)
    mean_chips = sum(request.chips * weight for request, weight in mix.items()) / sum(mix.values())
    return (
        demand.load
        * CUBE_CHIPS
        * len(cubes_in_service(fleet))
        / (mean_chips * demand.mean_duration)
    )


def _random_orders(scenario: Scenario, demand: Mix, random: Random) -> Iterator[JobOrder]:
    mix = {
        replace(request, priority=priority): weight
        for request, weight in mix_for(scenario.fleet).items()
        for priority in range(PRIORITIES)
    }
    now, rate = 0.0, arrival_rate(scenario.fleet, demand)
    requests, totals = list(mix), list(accumulate(mix.values()))
    ending, uniform, last = 1 / demand.mean_duration, random.random, len(requests) - 1
    for number in count(1):  # `choices` and `expovariate`, without their cost in calls
        request = requests[bisect(totals, uniform() * totals[-1], 0, last)]
        now -= log(1 - uniform()) / rate
        yield JobOrder(now, -log(1 - uniform()) / ending, request, number)
