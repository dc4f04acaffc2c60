"""Many runs, spread over processes. A run depends on the seed and its number alone."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from tpuplan.capacity.simulation.engine import simulate_once
from tpuplan.capacity.simulation.ledger import Ledger
from tpuplan.model.progress import Progress, Workers
from tpuplan.model.scenario import Scenario, Setup


class Series(NamedTuple):
    scenario: Scenario
    policy: Setup
    runs: int
    seed: int
    log_jobs: bool = False

    @property
    def distinct_runs(self) -> int:
        return self.runs if self.scenario.is_random else 1


def run_all(
    series: Sequence[Series], workers: Workers, progress: Progress
) -> Iterator[list[Ledger]]:
    """The ledgers of each series in turn, the same wherever they are worked out."""
    tasks = [
        partial(simulate_once, one.scenario, one.policy, f"{one.seed} {run}", one.log_jobs)
        for one in series
        for run in range(one.distinct_runs)
    ]

    def ledgers() -> Iterator[Ledger]:
        for done, ledger in enumerate(workers(tasks), 1):
            progress(done / len(tasks))
            yield ledger

    stream = ledgers()
    for one in series:
        found = list(islice(stream, one.distinct_runs))
        if one is series[-1]:
            next(stream, None)  # the workers tidy up only when they are read to the end
        yield found * (one.runs // one.distinct_runs)
