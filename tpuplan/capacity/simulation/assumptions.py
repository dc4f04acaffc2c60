"""What a simulation takes for granted, in words."""

from collections.abc import Iterator, Mapping

from tpuplan.capacity.simulation.engine import QUEUE_LIMIT_A_POD
from tpuplan.capacity.simulation.faults import trace_availability
from tpuplan.model.reliability import PARTS_A_CUBE, Lifetime
from tpuplan.model.scenario import FullQueue, Mix, Queue, Scenario, Setup
from tpuplan.text.units import duration_text, given_share_text
from tpuplan.text.words import counted, listed


def assumptions_of(scenario: Scenario, policy: Setup, repaired: bool) -> tuple[str, ...]:
    return (*_demand(scenario, policy), *_faults(scenario, repaired), *_costs(scenario))


def _demand(scenario: Scenario, policy: Setup) -> Iterator[str]:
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
            f"the last arriving at {duration_text(demand.orders.arrivals[-1])}."
        )
        if demand.reading:
            yield demand.reading
        tally = list(demand.orders.tally())
        largest = max(len(pod.cubes) for pod in scenario.fleet.pods)
        if large := sum(jobs for request, jobs in tally if request.shape.cubes > largest):
            yield f"Too large for any pod, and so turned away: {counted(large, 'job')}."
        if gangs := sum(jobs for request, jobs in tally if request.count > 1):
            yield (
                f"It has {counted(gangs, 'gang')}. A gang starts whole, in one generation and "
                "zone, and a fault in one member restarts them all."
            )
    if not isinstance(demand, FullQueue):
        yield (
            "On static wiring a job needs a box of adjacent cubes. A job is turned away if it "
            f"can never fit, or, in the mix, if {QUEUE_LIMIT_A_POD:,} a pod already wait."
        )
    yield (
        f"Policy: {policy.queue.label}{' backfill' * (policy.queue is Queue.EASY)}, "
        f"{'with' if policy.preempt else 'no'} "
        f"preemption, {counted(sum(policy.spares), 'reserved spare')}. Jobs are "
        f"{'' if scenario.resilient else 'not '}resilient."
    )


def lifetime_assumptions(lifetimes: Mapping[str, Lifetime]) -> Iterator[str]:
    for kind, life in lifetimes.items():
        yield (
            f"Each {kind} works for {duration_text(life.mtbf)} and is mended in "
            f"{duration_text(life.mttr)}, on average and independently."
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
    yield from lifetime_assumptions(scenario.lifetimes)
    pattern = scenario.pattern
    for times, shape in (("Lives", pattern.life_shape), ("Repair times", pattern.repair_shape)):
        if shape != 1:
            yield f"{times} are Weibull with shape {shape:g}, at the same means."
    if pattern.offender_share:
        yield (
            f"A host has a {given_share_text(pattern.offender_share)} chance to be a repeat "
            f"offender, which fails {pattern.offender_factor:g}x as often as the others. "
            "The mean rate is kept."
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
