"""A fleet over time, under several policies."""

from dataclasses import replace

from tpuplan.capacity.planned_fleet import planned_fleet
from tpuplan.capacity.simulation.assumptions import assumptions_of
from tpuplan.capacity.simulation.demand import arrival_rate
from tpuplan.capacity.simulation.faults import cubes_in_service
from tpuplan.capacity.simulation.runs import compare
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusal, refusing
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import PARTS_A_CUBE
from tpuplan.model.request import Request
from tpuplan.model.scenario import FullQueue, JobTrace, Mix, Policy, Scenario
from tpuplan.model.shape_names import check_fits_a_pod, shape_of_chips
from tpuplan.results.simulation import Simulation
from tpuplan.text.units import DAY, duration_text
from tpuplan.topology.cube import CUBE_CHIPS, CUBE_HOSTS
from tpuplan.topology.wiring import settle_wiring

_MOST_EVENTS = 10**8


def full_queue(fleet: Fleet, chips: int, *, resilient: bool) -> FullQueue:
    with refusing():
        check_fits_a_pod(chips, max(len(pod.cubes) for pod in fleet.pods))
        shape = shape_of_chips(chips)
    return FullQueue(Request("", shape, settle_wiring(shape, None), resilient=resilient))


def simulate(
    scenario: Scenario,
    policy: Policy,
    *,
    variants: bool,
    repaired: bool,
    runs: int,
    seed: int,
    workers: int,
    progress: Progress,
) -> Simulation:
    with refusing():
        scenario = replace(scenario, fleet=planned_fleet(scenario.fleet, None, repaired=repaired))
    _check_length(scenario)
    policies = {"OCS": policy, "static": replace(policy, switched=False, spares=())}
    if variants:
        spares = () if any(policy.spares) else (2,) * len(scenario.fleet.pods)
        policies |= {
            "FIFO" if policy.backfill else "backfill": replace(
                policy, backfill=not policy.backfill
            ),
            "no preemption" if policy.preempt else "preemption": replace(
                policy, preempt=not policy.preempt
            ),
            "2 spares" if spares else "no spares": replace(policy, spares=spares),
        }
    return Simulation(
        CUBE_CHIPS * len(cubes_in_service(scenario.fleet)),
        scenario.horizon / DAY,
        runs,
        seed,
        compare(scenario, policies, runs, seed, workers, progress),
        assumptions_of(scenario, policy, repaired),
    )


def _check_length(scenario: Scenario) -> None:
    cubes = len(cubes_in_service(scenario.fleet))
    rate = sum(cubes * PARTS_A_CUBE[kind] / life.mtbf for kind, life in scenario.lifetimes.items())
    if trace := scenario.trace:
        rate += len(trace.outages) / trace.length * cubes * CUBE_HOSTS / trace.servers
    if isinstance(scenario.demand, Mix):
        rate += arrival_rate(scenario.fleet, scenario.demand)
    if (
        isinstance(scenario.demand, JobTrace)
        and scenario.demand.orders[0].arrival >= scenario.horizon
    ):
        first = duration_text(scenario.demand.orders[0].arrival)
        raise refusal(
            "bad-value",
            f"the first job arrives at {first}, after the run has ended; "
            "count arrivals from its start, or raise --days",
        )
    if rate * scenario.horizon > _MOST_EVENTS:
        raise refusal(
            "limit",
            f"that is over the limit of {_MOST_EVENTS:,} events a run; check the units, "
            "or lower --days",
        )
