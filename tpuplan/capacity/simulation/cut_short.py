"""What a run that ends too soon leaves out of its traces."""

from bisect import bisect_left
from collections.abc import Iterator
from math import ceil

from tpuplan.model.problem import Problem
from tpuplan.model.scenario import JobTrace, Scenario
from tpuplan.results.simulation import PolicyResult
from tpuplan.text.units import DAY
from tpuplan.text.words import counted


def cut_short(scenario: Scenario, results: tuple[PolicyResult, ...]) -> tuple[Problem, ...]:
    limit = "--days" if scenario.days else "the default of --days"
    return tuple(
        Problem("cut-short", f"{limit} {scenario.horizon / DAY:g} {text}", severity="warning")
        for text in (*_jobs(scenario, results), *_faults(scenario))
    )


def _jobs(scenario: Scenario, results: tuple[PolicyResult, ...]) -> Iterator[str]:
    if not isinstance(scenario.demand, JobTrace):
        return
    orders = scenario.demand.orders
    late = len(orders) - bisect_left(orders.arrivals, scenario.horizon)
    worst = max(results, key=lambda result: result.counts["jobs_unfinished"].mean)
    unfinished = ceil(worst.counts["jobs_unfinished"].mean)
    causes = [f"{late:,} would arrive later"] * bool(late)
    causes += [f"{unfinished:,} would still run or wait ({worst.name})"] * bool(unfinished)
    if causes:
        days = ceil(orders.end / DAY)
        mend = f" to {days:,} or more" if days * DAY > scenario.horizon else ""
        yield (
            f"cuts the job trace short: of {counted(len(orders), 'job')}, "
            f"{' and '.join(causes)}; raise it{mend}"
        )


def _faults(scenario: Scenario) -> Iterator[str]:
    trace = scenario.reliability.trace
    if trace and scenario.days and trace.length / DAY > scenario.days:
        yield (
            "cuts the fault trace short: a host replays only that much of it; "
            f"raise it to {ceil(trace.length / DAY):,}"
        )
