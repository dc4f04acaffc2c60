"""A fleet over time, under several policies."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tpuplan.api.goodput import planned_fleet
from tpuplan.capacity.simulation.demand import arrival_rate
from tpuplan.capacity.simulation.engine import QUEUE_LIMIT_A_POD
from tpuplan.capacity.simulation.faults import cubes_in_service, trace_availability
from tpuplan.capacity.simulation.runs import compare
from tpuplan.files.traces.faults import read_fault_trace
from tpuplan.files.traces.jobs import read_job_trace
from tpuplan.model.address import resolve
from tpuplan.model.fleet import Fleet, Part
from tpuplan.model.problem import refusal, refusing
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import PARTS_A_CUBE
from tpuplan.model.request import Request
from tpuplan.model.scenario import FaultTrace, FullQueue, JobTrace, Mix, Policy, Scenario
from tpuplan.model.shape_names import check_fits_a_pod, shape_of_chips
from tpuplan.results.simulation import Simulation
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import DAY, duration_text, given_share_text
from tpuplan.text.words import counted, listed
from tpuplan.topology.cube import CUBE_CHIPS, CUBE_HOSTS, HOST_CHIPS
from tpuplan.topology.shape import settle_wiring

PUBLIC_TRACE_SERVERS = 400
_MOST_EVENTS = 10**8


def full_queue(fleet: Fleet, chips: int, *, resilient: bool) -> FullQueue:
    with refusing():
        check_fits_a_pod(chips, max(len(pod.cubes) for pod in fleet.pods))
        shape = shape_of_chips(chips)
    return FullQueue(Request("", shape, settle_wiring(shape, None), resilient=resilient))


def load_jobs(path: Path) -> JobTrace:
    return read_job_trace(path)


def load_faults(path: Path, fleet: Fleet, servers: int | None) -> FaultTrace:
    """A trace of the fleet's own hosts is replayed on them; any other is dealt onto the fleet."""
    trace = read_fault_trace(path)
    try:
        failures = {o.node: resolve(fleet, Part.HOST, o.node) for o in trace.outages}
    except BadValue:
        watched = servers or max(trace.servers, PUBLIC_TRACE_SERVERS)
        if watched < trace.servers:
            raise refusal(
                "bad-value", f"the trace names {trace.servers} servers; raise --trace-servers", path
            ) from None
        return replace(trace, servers=watched)
    hosts = {
        node: (f.pod, f.cube or "", f.chips.bit_length() // HOST_CHIPS - 1)
        for node, f in failures.items()
    }
    return replace(trace, servers=CUBE_HOSTS * len(cubes_in_service(fleet)), hosts=hosts)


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
        (*_demand(scenario, policy), *_faults(scenario, repaired), *_costs(scenario)),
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


def _demand(scenario: Scenario, policy: Policy) -> Iterator[str]:
    demand = scenario.demand
    if isinstance(demand, FullQueue):
        yield (
            f"Demand: an always-full queue of {demand.request.shape} slices. "
            "Static pods are cut into fixed blocks."
        )
    elif isinstance(demand, Mix):
        yield (
            f"Demand: the production mix at {given_share_text(demand.load)} load. Assumed: random "
            "arrivals, three priorities, "
            f"and jobs of {duration_text(demand.mean_duration)} on average."
        )
    else:
        yield (
            f"Demand: a trace of {counted(len(demand.orders), 'job')}, "
            f"the last arriving at {duration_text(demand.orders[-1].arrival)}."
        )
    if not isinstance(demand, FullQueue):
        yield (
            "On static wiring a job needs a box of adjacent cubes. A job is turned away if it "
            f"can never fit, or, in the mix, if {QUEUE_LIMIT_A_POD:,} a pod already wait."
        )
    yield (
        f"Policy: {'backfill' if policy.backfill else 'FIFO'}, "
        f"{'with' if policy.preempt else 'no'} "
        f"preemption, {counted(sum(policy.spares), 'reserved spare')}. Jobs are "
        f"{'' if scenario.resilient else 'not '}resilient."
    )


def _faults(scenario: Scenario, repaired: bool) -> Iterator[str]:
    if trace := scenario.trace:
        spread = (
            "on the hosts that it names"
            if trace.hosts
            else "in copies, each started at another time"
        )
        yield (
            f"Hosts replay a trace of {counted(len(trace.outages), 'fault')} in "
            f"{duration_text(trace.length)}, "
            f"{spread}. Taken to cover {trace.servers:,} servers, "
            f"they are up {trace_availability(trace):.2%} of the time."
        )
    for kind, life in scenario.lifetimes.items():
        yield (
            f"Each {kind} works for {duration_text(life.mtbf)} and is mended in "
            f"{duration_text(life.mttr)}, on average and independently."
        )
    if scenario.resilient and scenario.lifetimes.keys() - {"host"}:
        yield (
            "A running job bears any number of lost links and switches. "
            "`goodput` counts only slices that could be placed anew, and so is lower."
        )
    if any(pod.failures for pod in scenario.fleet.pods) and not repaired:
        yield "Today's failures are held down (--repaired mends them)."


def _costs(scenario: Scenario) -> Iterator[str]:
    costs = scenario.costs
    times = {
        "checkpoint time": costs.checkpoint_time,
        "restart time": costs.restart_time,
        "reconfiguration time": costs.reconfigure_time,
    }
    if given := [f"{name} {duration_text(time)}" for name, time in times.items() if time]:
        yield f"Costs: {listed(given)}."
    if costs.checkpoint_interval:
        yield f"A checkpoint follows every {duration_text(costs.checkpoint_interval)} of work."
    elif costs.checkpoint_time:
        yield "Each job checkpoints at the best interval for its size."
    zero = [
        f"{kind} faults"
        for kind in PARTS_A_CUBE
        if kind not in scenario.lifetimes and not (kind == "host" and scenario.trace)
    ]
    zero += [name for name, time in times.items() if not time]
    zero += ["lost work"] * (not costs.checkpoint_time and not costs.checkpoint_interval)
    if zero:
        yield f"Not given, and so zero: {listed(zero, 7)}."
