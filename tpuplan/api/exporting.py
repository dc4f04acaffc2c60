"""A proved plan in another system's format, and what the switches say back."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from tpuplan.api.plans import load_plan
from tpuplan.api.verifying import proved_folder
from tpuplan.fabric import drift
from tpuplan.files.export_folder import write_export
from tpuplan.files.plan.changes_file import changes_data
from tpuplan.files.read_back import read_back
from tpuplan.integrations.gke import export as gke
from tpuplan.integrations.gke.rules import own_names
from tpuplan.integrations.graphml import export as graphml
from tpuplan.integrations.launchers import hosts
from tpuplan.integrations.polatis import tables as polatis
from tpuplan.integrations.sonic import tables as sonic
from tpuplan.model.address import find_pod
from tpuplan.model.circuit import Changes, LiveTable, SwitchKey
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.plan import Plan, Slice, SliceState, stopped_slices
from tpuplan.model.problem import Problem, TpuplanError, refusal
from tpuplan.placement.request_edits import slices_named
from tpuplan.results.drift import Drift
from tpuplan.results.export import Export
from tpuplan.text.names import fold
from tpuplan.text.words import listed

_FOR_SWITCHES = {"sonic": sonic, "polatis": polatis}
_FOR_SLICES = {"gke": gke, "hosts": hosts, "graphml": graphml}


def export(
    target: str, fleet: Fleet, folder: Path, out: Path, start: Path | None, only: Sequence[str]
) -> Export:
    if start and start.resolve() == out.resolve():
        raise refusal("usage", "--out would overwrite the tables in --from; name another folder")
    plan, changes = proved_folder(folder, fleet)
    if target in _FOR_SWITCHES:
        result = _for_switches(target, fleet, plan, _assumed(fleet, plan, changes, start))
    else:
        result = _for_slices(target, fleet, plan, only, _stopped(plan, changes, start))
    write_export(out, result.files)
    return result


def find_drift(fleet: Fleet, folder: Path, live: Path) -> tuple[Drift, dict[str, Any]]:
    """The drift, and its mend with the keys of changes.yaml."""
    plan = load_plan(folder)
    found = drift.compare(fleet, plan, read_back(live, _programmed(fleet, plan)))
    return found, changes_data(Changes(None, plan.digest, found.changes))


def _programmed(fleet: Fleet, plan: Plan) -> dict[str, Pod]:
    if not plan.programs:
        names = listed(pod.name for pod in fleet.pods)
        raise refusal("unsupported", f"{names}: managed, with no switch programs; use `export gke`")
    return {name: find_pod(fleet, name) for name in plan.programs}


def _assumed(
    fleet: Fleet, plan: Plan, changes: Changes | None, start: Path | None
) -> tuple[dict[SwitchKey, LiveTable], str]:
    pods = _programmed(fleet, plan)
    if start:
        if not (tables := read_back(start, pods)):
            raise refusal(
                "unreadable", "found no switch table here; lay them out as POD/SWITCH.json", start
            )
        return tables, "the tables given with --from"
    if changes is None:
        raise refusal(
            "no-plan",
            "the plan has no changes.yaml, so the old tables are unknown; give --from DIR",
        )
    return drift.before(plan.programs, changes), "the plan before this one"


def _for_switches(
    target: str, fleet: Fleet, plan: Plan, assumed: tuple[dict[SwitchKey, LiveTable], str]
) -> Export:
    writer, (tables, source) = _FOR_SWITCHES[target], assumed
    ports = {name: pod.generation.ports for name, pod in _programmed(fleet, plan).items()}
    found = drift.compare(fleet, plan, tables)
    files = {
        f"{pod}/{switch}.json": writer.table_text(table, ports[pod])
        for pod, programs in plan.programs.items()
        for switch, table in programs.items()
    }
    for change in found.changes:
        text = writer.commands_text(
            change, tables[change.pod, change.switch], source, ports[change.pod]
        )
        files[f"{change.pod}/{change.switch}.sh"] = text
    notes = [f"Switches with commands: {len(found.changes):,}. They assume {source}."]
    for keys, why in ((found.failed, "failed"), (found.unknown, "not in --from, and so unknown")):
        if keys:
            notes.append(f"No commands for {listed(map('/'.join, keys))}: {why}.")
    if managed := [pod.name for pod in fleet.pods if pod.managed]:
        notes.append(f"No tables for {listed(managed)}: managed.")
    return Export(files, tuple(notes))


def _stopped(plan: Plan, changes: Changes | None, start: Path | None) -> tuple[str, ...]:
    if start:
        return stopped_slices(load_plan(start).slices, plan.slices)
    return changes.stopped if changes else ()


def _for_slices(
    target: str, fleet: Fleet, plan: Plan, only: Sequence[str], stopped: Sequence[str]
) -> Export:
    writer = _FOR_SLICES[target]
    chosen = [s for name in only for s in slices_named(name, plan.slices, "--slice")] or list(
        plan.slices
    )
    skipped = {"broken": [s for s in chosen if s.state is SliceState.BROKEN]}
    if target == "gke" and not only and any(pod.managed for pod in fleet.pods):
        skipped["in a pod that GKE does not manage"] = [
            s for s in chosen if not find_pod(fleet, s.pod).managed
        ]
    left_out = {placed.name for slices in skipped.values() for placed in slices}
    pods = {placed: find_pod(fleet, placed.pod) for placed in chosen if placed.name not in left_out}
    if problems := [
        Problem(
            "unsupported",
            f"slice {placed.name} {why}; choose the others with --slice",
            slice=placed.name,
        )
        for placed, pod in pods.items()
        if (why := writer.cannot_express(placed, pod))
    ]:
        raise TpuplanError(problems)
    files = {
        name: text
        for placed, pod in pods.items()
        for name, text in writer.files(placed, pod).items()
    }
    notes = [
        f"Left out, as {why}: {listed(s.name for s in slices)}."
        for why, slices in skipped.items()
        if slices
    ]
    if target == "gke":
        delete = list(_to_delete(fleet, plan, list(pods), stopped))
        files[gke.SCRIPT] = gke.steps(delete, [placed.name for placed in pods])
        notes.append(
            f"Run {gke.SCRIPT}. It deletes {listed(sorted(delete)) or 'nothing'}, "
            "and then applies each Slice."
        )
    return Export(files, tuple(notes))


def _to_delete(
    fleet: Fleet, plan: Plan, slices: Sequence[Slice], stopped: Sequence[str]
) -> Iterator[str]:
    """Slices that were freed, or that have other cubes. The last import outranks the last plan."""
    holdings = defaultdict(set)
    for pod in fleet.pods:
        for cube in pod.cubes:
            if cube.held_by:
                holdings[fold(cube.held_by)].add((fold(pod.name), fold(cube.name)))

    def held_by(name: str) -> set[tuple[str, str]]:
        return set().union(*(holdings[form] for form in own_names([name])))

    yield from plan.lingering
    # A freed name that holds cubes and does not linger has since been taken by somebody else.
    yield from (name for name in stopped if fold(name) not in plan.holders and not held_by(name))
    for placed in slices:
        held, planned = held_by(placed.name), {(fold(placed.pod), fold(c)) for c in placed.held}
        # A cube whose nodes are all gone shows no holder, so only a foreign cube is proof.
        if held - planned or (placed.name in stopped and held != planned):
            yield placed.name
