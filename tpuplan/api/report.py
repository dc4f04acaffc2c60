"""All that the HTML report shows."""

from pathlib import Path

from tpuplan.api.plans import load_plan
from tpuplan.capacity.slice_figures import plan_figures
from tpuplan.fabric.proof import prove
from tpuplan.fabric.proof.changes import check_changes
from tpuplan.files.plan.changes_file import load_changes
from tpuplan.files.plan.folder import CHANGES
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import errors_in
from tpuplan.placement.explain.status import status_of
from tpuplan.results.report import Report


def report(fleet: Fleet, folder: Path, host_availability: float) -> Report:
    plan = load_plan(folder)
    changes = load_changes(folder / CHANGES) if (folder / CHANGES).exists() else None
    status = status_of(fleet, plan)
    return Report(
        fleet,
        plan,
        status,
        plan_figures(status.slices, fleet, status.pods, host_availability),
        changes.switches if changes else (),
        tuple(errors_in([*prove(fleet, plan), *(check_changes(plan, changes) if changes else ())])),
    )
