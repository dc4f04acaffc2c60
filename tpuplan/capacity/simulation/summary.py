"""From the ledgers of several runs to means, intervals and percentiles."""

from collections.abc import Sequence
from itertools import chain
from math import ceil, fsum, sqrt
from statistics import fmean, stdev

from tpuplan.capacity.simulation.ledger import Ledger
from tpuplan.capacity.simulation.runs import Series
from tpuplan.model.scenario import JobTrace
from tpuplan.results.simulation import FATES, Estimate, PolicyResult, Wait
from tpuplan.text.units import DAY

COUNTS = (
    "faults",
    "interruptions",
    "preemptions",
    "circuits_changed",
    "jobs_arrived",
    "jobs_completed",
    "jobs_turned_away",
    "jobs_unfinished",
)
FEWEST_FOR_P95 = 20  # of fewer random jobs, it would be only the longest that was seen


def estimate(values: Sequence[float]) -> Estimate:
    if len(values) < 2:
        return Estimate(fmean(values), None)
    if min(values) == max(values):
        return Estimate(float(values[0]), 0.0)
    from scipy.special import stdtrit  # slow to load, and one run has no interval

    quantile = float(stdtrit(len(values) - 1, 0.975))
    return Estimate(fmean(values), quantile * stdev(values) / sqrt(len(values)))


def percentile(ordered: Sequence[float], share: float) -> float:
    """The least of some sorted values that at least this share of them do not exceed."""
    return ordered[max(1, ceil(round(share * len(ordered), 6))) - 1]


def policy_result(name: str, series: Series, runs: Sequence[Ledger]) -> PolicyResult:
    sizes = sorted({chips for run in runs for chips in run.waits})
    return PolicyResult(
        name,
        series.policy,
        {
            fate: estimate([r.chip_seconds[fate] / (r.chips * r.now) for r in runs])
            for fate in FATES
        },
        {count: estimate([run.counts[count] for run in runs]) for count in COUNTS},
        tuple(_wait([chips], series, runs) for chips in sizes),
        tuple(map(fmean, zip(*(run.running for run in runs), strict=True))),
        _wait(sizes, series, runs) if sizes else None,
        tuple(run.log for run in runs[: series.distinct_runs] if run.log),
        series.scenario.days or fmean(run.now for run in runs) / DAY,
    )


def _wait(sizes: Sequence[int], series: Series, runs: Sequence[Ledger]) -> Wait:
    """Of the jobs of these sizes. Percentiles are of all the runs together."""
    by_run = [[run.waits[chips] for chips in sizes if chips in run.waits] for run in runs]
    seen = [waits for waits in by_run if waits]
    jobs = [sum(map(len, waits)) for waits in seen]
    pooled = sorted(chain.from_iterable(chain.from_iterable(seen[: series.distinct_runs])))
    has_tail = len(pooled) >= FEWEST_FOR_P95 or isinstance(series.scenario.demand, JobTrace)
    return Wait(
        sizes[-1],
        sum(jobs) / len(runs),
        estimate([fsum(map(fsum, waits)) / n for waits, n in zip(seen, jobs, strict=True)]),
        max(run.longest.get(chips, 0.0) for run in runs for chips in sizes),
        percentile(pooled, 0.5),
        percentile(pooled, 0.95) if has_tail else None,
    )
