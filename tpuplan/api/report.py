"""All that the HTML report shows."""

from pathlib import Path

from tpuplan.api.advice import advised, commands_for
from tpuplan.api.log import log
from tpuplan.api.plans import load_plan
from tpuplan.api.status import status, time_of
from tpuplan.capacity.slice_figures import plan_figures
from tpuplan.fabric.proof import prove
from tpuplan.fabric.proof.changes import check_changes
from tpuplan.files.plan.changes_file import load_changes
from tpuplan.files.plan.folder import CHANGES
from tpuplan.files.plan.history_file import HISTORY
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem, TpuplanError, errors_in
from tpuplan.model.reliability import Reliability
from tpuplan.placement.explain.last_change import last_change
from tpuplan.placement.explain.status import status_of
from tpuplan.placement.explain.troubles import troubles
from tpuplan.placement.explain.waits import waits
from tpuplan.results.history import Log
from tpuplan.results.report import Report


def report(
    fleet: Fleet,
    folder: Path,
    assumed: Reliability | None = None,
    state: Path | None = None,
    now: str | None = None,
) -> Report:
    plan, time = load_plan(folder), time_of(now)
    changes = load_changes(folder / CHANGES) if (folder / CHANGES).exists() else None
    # The page is wanted most when things are wrong, so it does without what it cannot read.
    unread: list[Problem] = []
    try:
        found = status(fleet, plan, state=state, now=now)
    except TpuplanError as error:
        commands = commands_for(fleet, folder, time, now, state)
        found = advised(status_of(fleet, plan, time), fleet, plan, commands)
        unread += error.problems
    history = Log((), ())
    try:
        history = log(folder) if (folder / HISTORY).exists() else history
    except TpuplanError as error:
        unread += error.problems
    return Report(
        fleet.with_switches_out(plan.switches_out),
        plan,
        found,
        plan_figures(found.slices, fleet, assumed),
        changes.switches if changes else (),
        tuple(errors_in([*prove(fleet, plan), *(check_changes(plan, changes) if changes else ())])),
        troubles(fleet, plan, history.entries, time),
        waits(fleet, plan, found.queue, time),
        last_change(fleet, plan, history.entries),
        history,
        tuple(unread),
    )
