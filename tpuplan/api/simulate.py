"""A fleet over time."""

from collections.abc import Sequence
from typing import Any

from tpuplan.api.scenarios import SCENARIO_DEFAULTS, Scenarios
from tpuplan.api.settings import Given, SweepRow, as_flags, each, usage
from tpuplan.api.workers import worker_pool
from tpuplan.capacity.simulation.study import Study, checked, run_studies
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Warn
from tpuplan.model.progress import Progress, silent
from tpuplan.results.simulation import Simulation

DEFAULTS: Given = {
    **SCENARIO_DEFAULTS,
    **dict.fromkeys(("workers", "dask")),
    **dict.fromkeys(("compare", "repaired", "per_job"), False),
    "runs": 4,
    "seed": 0,
}


def simulate(fleet: Fleet, *, warn: Warn | None = None, **settings: Any) -> Simulation:
    """The settings are the command's flags, but for those that write files or sweep."""
    if "per_job" in settings:
        raise usage("per_job is for the command; run `tpuplan simulate --per-job FILE`")
    return simulate_rows(fleet, [SweepRow({}, as_flags(DEFAULTS, settings))], warn, silent)[0]


def simulate_rows(
    fleet: Fleet, rows: Sequence[SweepRow], warn: Warn | None, progress: Progress
) -> list[Simulation]:
    processes, dask, sources = (
        rows[0].given["workers"],
        rows[0].given["dask"],
        Scenarios(fleet, warn),
    )
    if dask is not None and processes:
        raise usage("--workers counts processes here; drop it, or --dask.")
    studies = each(rows, lambda given: _study(sources, given))
    with worker_pool(processes, dask) as workers:
        return run_studies(studies, workers, progress)


def _study(sources: Scenarios, given: Given) -> Study:
    return checked(
        Study(
            sources.scenario(given),
            sources.policy(given),
            runs=given["runs"],
            seed=given["seed"],
            variants=given["compare"],
            repaired=given["repaired"],
            log_jobs=bool(given["per_job"]),
        )
    )
