"""A fleet over time, under several policies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tpuplan.capacity.planned_fleet import planned_fleet
from tpuplan.capacity.simulation.assumptions import assumptions_of
from tpuplan.capacity.simulation.cut_short import cut_short
from tpuplan.capacity.simulation.demand import arrival_rate
from tpuplan.capacity.simulation.runs import Series, run_all
from tpuplan.capacity.simulation.summary import policy_result
from tpuplan.model import limits
from tpuplan.model.components import component_of, components_in, cubes_in_service
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusal, refusing
from tpuplan.model.progress import Progress, Workers
from tpuplan.model.request import Request
from tpuplan.model.scenario import FullQueue, JobTrace, Mix, Queue, Scenario, Setup
from tpuplan.model.shape_names import check_fits_a_pod, shape_of_chips
from tpuplan.results.simulation import Simulation
from tpuplan.text.units import duration_text
from tpuplan.topology.cube import CUBE_CHIPS
from tpuplan.topology.wiring import settle_wiring


def full_queue(fleet: Fleet, chips: int, *, resilient: bool) -> FullQueue:
    with refusing():
        check_fits_a_pod(chips, max(len(pod.cubes) for pod in fleet.pods))
        shape = shape_of_chips(chips)
    return FullQueue(Request("", shape, settle_wiring(shape, None), resilient=resilient))


@dataclass(frozen=True)
class Study:
    """A scenario under one policy, with switches and without."""

    scenario: Scenario
    policy: Setup
    runs: int = 4
    seed: int = 0
    variants: bool = False
    repaired: bool = False
    log_jobs: bool = False


def checked(study: Study) -> Study:
    """The study, unless it cannot be run."""
    scenario = _prepared(study.scenario, study.repaired)
    _check_total(list(_series(replace(study, scenario=scenario)).values()))
    return study


def run_studies(studies: Sequence[Study], workers: Workers, progress: Progress) -> list[Simulation]:
    """All are checked before any runs, and then share the workers."""
    studies = [replace(s, scenario=_prepared(s.scenario, s.repaired)) for s in studies]
    named = [_series(study) for study in studies]
    every = [one for series in named for one in series.values()]
    _check_total(every)
    ledgers = run_all(every, workers, progress)
    simulations = []
    for study, series in zip(studies, named, strict=True):
        scenario = study.scenario
        results = tuple(policy_result(name, one, next(ledgers)) for name, one in series.items())
        simulations.append(
            Simulation(
                CUBE_CHIPS * len(cubes_in_service(scenario.fleet)),
                results[0].days,
                study.runs,
                study.seed,
                results,
                assumptions_of(scenario, study.policy, study.repaired),
                scenario.is_random,
                cut_short(scenario, results),
                scenario.reliability,
                "fixed blocks" if isinstance(scenario.demand, FullQueue) else "any box",
            )
        )
    return simulations


def _prepared(scenario: Scenario, repaired: bool) -> Scenario:
    with refusing():
        fleet = planned_fleet(scenario.fleet, None, repaired=repaired)
    if (trace := scenario.reliability.trace) and trace.parts:  # it says itself when those are down
        replayed = set(trace.parts.values())
        pods = (
            replace(
                pod,
                failures=tuple(f for f in pod.failures if component_of(fleet, f) not in replayed),
            )
            for pod in fleet.pods
        )
        fleet = Fleet(tuple(pods))
    scenario = replace(scenario, fleet=fleet)
    if any(not life.availability for life in scenario.lifetimes.values()):
        raise refusal("bad-value", "a part that is never up serves no job; give above 0")
    _check_length(scenario)
    return scenario


def _series(study: Study) -> dict[str, Series]:
    policy = study.policy
    wirings = {"OCS": policy, "static": replace(policy, switched=False, spares=())}
    variants = _variants(policy, len(study.scenario.fleet.pods)) if study.variants else {}
    return {
        name: Series(
            study.scenario, one, study.runs, study.seed, study.log_jobs and name in wirings
        )
        for name, one in (wirings | variants).items()
    }


def _variants(policy: Setup, pods: int) -> dict[str, Setup]:
    others = [
        queue for queue in (Queue.FIFO, Queue.GREEDY, Queue.EASY) if queue is not policy.queue
    ]
    spares = () if any(policy.spares) else (2,) * pods
    return {
        others[0].label: replace(policy, queue=others[0]),
        "no preemption" if policy.preempt else "preemption": replace(
            policy, preempt=not policy.preempt
        ),
        "2 spares" if spares else "no spares": replace(policy, spares=spares),
        others[-1].label: replace(policy, queue=others[-1]),
    }


def _events(scenario: Scenario) -> float:
    """About how many faults and jobs one run meets."""
    parts, lives = components_in(scenario.fleet), scenario.reliability.lifetimes
    rate = sum(parts[kind] / life.mtbf for kind, life in lives.items())
    if isinstance(scenario.demand, Mix):
        rate += arrival_rate(scenario.fleet, scenario.demand)
    jobs = len(scenario.demand.orders) if isinstance(scenario.demand, JobTrace) else 0
    return rate * scenario.length + jobs


def _check_total(series: Sequence[Series]) -> None:
    if sum(_events(one.scenario) * one.distinct_runs for one in series) > limits.EVENTS:
        raise refusal(
            "limit",
            f"that is over the limit of {limits.EVENTS:,} events in all; lower --runs or --days",
        )


def _check_length(scenario: Scenario) -> None:
    if (
        isinstance(scenario.demand, JobTrace)
        and scenario.demand.orders.arrivals[0] >= scenario.horizon
    ):
        first = duration_text(scenario.demand.orders.arrivals[0])
        raise refusal(
            "bad-value",
            f"the first job arrives at {first}, after the run has ended; "
            "count arrivals from its start, or raise --days",
        )
    if _events(scenario) > limits.EVENTS_A_RUN:
        raise refusal(
            "limit",
            f"that is over the limit of {limits.EVENTS_A_RUN:,} events a run; check the units, "
            "or lower --days",
        )
