"""Many runs of several policies on the same events, and their means."""

from collections.abc import Mapping, Sequence
from math import sqrt
from statistics import fmean, stdev

from joblib import Parallel, delayed

from tpuplan.capacity.simulation.engine import simulate_once
from tpuplan.capacity.simulation.ledger import Ledger
from tpuplan.model.progress import Progress
from tpuplan.model.scenario import Policy, Scenario
from tpuplan.results.simulation import FATES, Estimate, PolicyResult, Wait

COUNTS = (
    "faults",
    "interruptions",
    "preemptions",
    "circuits_changed",
    "jobs_arrived",
    "jobs_completed",
    "jobs_turned_away",
)


def compare(
    scenario: Scenario,
    policies: Mapping[str, Policy],
    runs: int,
    seed: int,
    workers: int,
    progress: Progress,
) -> tuple[PolicyResult, ...]:
    """A run's events depend on the seed and its number alone, so the workers do not matter."""
    tasks = [
        delayed(simulate_once)(scenario, policy, f"{seed} {run}")
        for policy in policies.values()
        for run in range(runs)
    ]
    ledgers: list[Ledger] = []
    for ledger in Parallel(n_jobs=min(workers, len(tasks)), return_as="generator")(tasks):
        ledgers.append(ledger)
        progress(len(ledgers) / len(tasks))
    return tuple(
        _result(name, policy, ledgers[index * runs : (index + 1) * runs])
        for index, (name, policy) in enumerate(policies.items())
    )


def estimate(values: Sequence[float]) -> Estimate:
    if len(values) < 2:
        return Estimate(fmean(values), None)
    from scipy.special import stdtrit  # not needed in the workers

    return Estimate(
        fmean(values), float(stdtrit(len(values) - 1, 0.975)) * stdev(values) / sqrt(len(values))
    )


def _result(name: str, policy: Policy, runs: Sequence[Ledger]) -> PolicyResult:
    waits = []
    for chips in sorted({chips for run in runs for chips in run.waits}):
        seen = [run.waits[chips] for run in runs if chips in run.waits]
        mean = estimate([wait.total / wait.jobs for wait in seen])
        waits.append(
            Wait(chips, sum(w.jobs for w in seen) / len(runs), mean, max(w.longest for w in seen))
        )
    return PolicyResult(
        name,
        policy,
        {
            fate: estimate([r.chip_seconds[fate] / (r.chips * r.horizon) for r in runs])
            for fate in FATES
        },
        {count: estimate([run.counts[count] for run in runs]) for count in COUNTS},
        tuple(waits),
        tuple(map(fmean, zip(*(run.running for run in runs), strict=True))),
    )
