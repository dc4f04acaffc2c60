"""What a simulation takes for granted, in words."""

from collections.abc import Iterator

from tpuplan.capacity.racks import static_assumptions
from tpuplan.capacity.simulation.engine import QUEUE_LIMIT_A_POD
from tpuplan.model.reliability_words import fit_sentences, reliability_sentence
from tpuplan.model.scenario import FullQueue, JobTrace, Mix, Queue, Scenario, Setup
from tpuplan.text.units import duration_text, given_share_text
from tpuplan.text.words import counted


def assumptions_of(scenario: Scenario, policy: Setup, repaired: bool) -> tuple[str, ...]:
    return (*_demand(scenario, policy), *_faults(scenario, repaired))


def _demand(scenario: Scenario, policy: Setup) -> Iterator[str]:
    demand = scenario.demand
    if isinstance(demand, FullQueue):
        yield (
            f"Demand: an always-full queue of {demand.request.shape} slices. "
            "Static wiring is the paper's fixed blocks."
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
        yield from static_assumptions(
            demand.orders.requests if isinstance(demand, JobTrace) else ()
        )
        yield (
            "A job is turned away if it can never fit, or, in the mix, if "
            f"{QUEUE_LIMIT_A_POD:,} a pod already wait."
        )
    if not scenario.days:
        yield "Each run lasts until its own last job ends, and its shares are of that time."
    yield (
        f"Policy: {policy.queue.label}{' backfill' * (policy.queue is Queue.EASY)}, "
        f"{'with' if policy.preempt else 'no'} "
        f"preemption, {counted(sum(policy.spares), 'reserved spare')}. Jobs are "
        f"{'' if scenario.resilient else 'not '}resilient."
    )


def _faults(scenario: Scenario, repaired: bool) -> Iterator[str]:
    yield reliability_sentence(scenario.reliability)
    yield from fit_sentences(scenario.reliability)
    if trace := scenario.reliability.trace:
        spread = (
            "on the parts that it names" if trace.parts else "in copies, each from another time"
        )
        yield f"Those faults are not drawn: the trace is replayed, {spread}."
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
    if scenario.resilient and scenario.reliability.availability.optics_fail:
        yield (
            "A resilient job runs while its slice is in one piece, slowed by the switches that its "
            "worst axis lacks; that counts as lost work. No torus starts with two switches down."
        )
    if any(pod.failures for pod in scenario.fleet.pods) and not repaired:
        yield "Today's failures are held down (--repaired mends them)."
