"""A proved plan in another system's format."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tpuplan.api.plans import load_plan
from tpuplan.api.verify import proved_folder
from tpuplan.fabric import drift
from tpuplan.fabric.drift import programmed_pods
from tpuplan.files.export_folder import write_export
from tpuplan.files.read_back import read_back
from tpuplan.files.routes import routes_files
from tpuplan.integrations.slice_export import slice_files
from tpuplan.integrations.switch_export import SWITCH_TARGETS, switch_files
from tpuplan.model.circuit import Changes, SwitchKey
from tpuplan.model.fleet import Fleet
from tpuplan.model.live_table import LiveTable
from tpuplan.model.plan import Plan, stopped_slices
from tpuplan.model.problem import TpuplanError, Warn, refusal
from tpuplan.model.progress import Progress
from tpuplan.results.export import Export
from tpuplan.text.words import counted, listed


def export(
    target: str,
    fleet: Fleet,
    folder: Path,
    out: Path,
    start: Path | None,
    only: Sequence[str],
    warn: Warn,
    dialect: str | None = None,
) -> Export:
    if start and start.resolve() == out.resolve():
        raise refusal("usage", "--out would overwrite the tables in --from; name another folder")
    plan, changes = proved_folder(folder, fleet)
    fleet = fleet.with_switches_out(plan.switches_out)
    if target in SWITCH_TARGETS:
        result = switch_files(
            target, fleet, plan, _assumed(target, fleet, plan, changes, start, warn), dialect
        )
    else:
        result = slice_files(target, fleet, plan, only, _stopped(plan, changes, start))
    if changes and not changes.seal and not start and target not in ("hosts", "graphml"):
        note = "changes.yaml has no seal, so it is not proved whole; --from needs no changes.yaml."
        result = replace(result, notes=(*result.notes, note))
    write_export(out, result.files, warn)
    return result


def _assumed(
    target: str, fleet: Fleet, plan: Plan, changes: Changes | None, start: Path | None, warn: Warn
) -> tuple[dict[SwitchKey, LiveTable], str]:
    pods = programmed_pods(fleet, plan)
    if start:
        found = read_back(start, pods, target)
        if found.problems and not found.tables:
            raise TpuplanError(found.problems)
        for problem in found.problems:
            warn(replace(problem, severity="warning"))
        if not found.tables:
            raise refusal(
                "unreadable", "found no switch table here; lay them out as POD/SWITCH.json", start
            )
        return found.tables, "the tables given with --from"
    if changes is None:
        raise refusal(
            "no-plan",
            "the plan has no changes.yaml, so the old tables are unknown; give --from DIR",
        )
    return drift.before(plan.programs, changes), "the plan before this one"


def _stopped(plan: Plan, changes: Changes | None, start: Path | None) -> tuple[str, ...]:
    if start:
        return stopped_slices(load_plan(start).slices, plan.slices)
    return changes.stopped if changes else ()


def export_routes(
    fleet: Fleet,
    folder: Path,
    out: Path,
    only: Sequence[str],
    vcs: int,
    warn: Warn,
    progress: Progress,
) -> Export:
    from tpuplan.api.routes import routes

    found = routes(fleet, folder, slices=only, vcs=vcs, progress=progress)
    if only and not found.tables:  # writing nothing would clear the folder of its tables
        raise refusal("unsupported", f"--slice names nothing to route. {' '.join(found.notes)}")
    files = dict(routes_files(found))
    write_export(out, files, warn)
    names = defaultdict(list)
    for placed, tables in found.tables.items():
        names[tables].append(placed.name)
    loads = [
        f"{listed(its, 3)}: link load {tables.link_load:,} on {counted(vcs, 'VC')}, "
        f"and no routing has less than {tables.ideal_lower_bound:,.1f}."
        for tables, its in names.items()
    ]
    return Export(files, (*loads, *found.notes))
