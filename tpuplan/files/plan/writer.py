"""The files that take a plan folder from one plan to the next."""

import os
from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from tpuplan.fabric.difference import difference
from tpuplan.fabric.proof.changes import check_changes
from tpuplan.files.plan.changes_file import changes_text, load_changes
from tpuplan.files.plan.folder import CHANGES, PLAN, program_path, programs_folder
from tpuplan.files.plan.history_changes import change_data
from tpuplan.files.plan.history_file import HISTORY, next_line
from tpuplan.files.plan.past import parts_data
from tpuplan.files.plan.plan_file import plan_data
from tpuplan.files.plan.sources import anchored, left_data
from tpuplan.files.plan.switch_file import Program, program_text
from tpuplan.files.writing.atomic import Batch, LockedFolder
from tpuplan.model.circuit import Changes, PodTables, Programs
from tpuplan.model.plan import Plan, stopped_slices
from tpuplan.model.problem import TpuplanError, refusal
from tpuplan.results.allocation import Allocation
from tpuplan.text import yaml_out
from tpuplan.text.names import fold
from tpuplan.topology.cube import SWITCHES


def write_plan(
    folder: LockedFolder, allocation: Allocation, base: Plan | None, message: str
) -> Plan:
    """`base` is what the folder holds now. It gives the plan as it would be read back."""
    allocation = replace(allocation, plan=anchored(allocation.plan, folder.path))
    new, old = allocation.plan.programs, base.programs if base else {}
    _check_same_kind(folder.path, allocation.plan, base)
    _check_nothing_is_overwritten(folder.path, new, base)
    stale = [program_path(pod, switch) for pod in old if pod not in new for switch in old[pod]]
    history = []
    if allocation.fleet.history:
        body = change_data(allocation, base) | left_data(base, allocation.plan)
        body |= parts_data(allocation.down, folder.path, starts=True)
        line = next_line(folder.path / HISTORY, message, body, allocation.time)
        history.append((HISTORY, line))
    data = plan_data(allocation.plan)
    text = "".join(yaml_out.block(data))
    folder.commit(_files(folder.path, allocation, base, text), stale, history)
    fingerprint = sha256(text.encode(errors="surrogateescape")).hexdigest()
    return replace(
        allocation.plan, fingerprint=fingerprint, folder=str(folder.path), seal=data["seal"]
    )


def _files(root: Path, allocation: Allocation, base: Plan | None, text: str) -> Iterator[Batch]:
    plan = allocation.plan
    for pod, tables in plan.programs.items():
        folder, old = programs_folder(pod), base.programs.get(pod, {}) if base else {}
        yield folder, _programs(root / folder, pod, old, tables)
    if changes := _changes(root, allocation, base):
        yield Path(), [(CHANGES.name, changes_text(changes))]
    yield Path(), [(PLAN.name, text)]


def _programs(folder: Path, pod: str, old: PodTables, new: PodTables) -> Iterator[tuple[str, str]]:
    there = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208
    for switch, table in new.items():
        if (name := f"{switch}.yaml") not in there or old.get(switch) != table:
            yield name, program_text(Program(pod, switch, table))


def _changes(root: Path, allocation: Allocation, base: Plan | None) -> Changes | None:
    plan = allocation.plan
    if base is None:
        switches = difference({}, plan.programs) if allocation.previous else allocation.changes
        return Changes(None, plan.digest, switches)
    if base.digest != plan.digest or allocation.changes:
        stopped = stopped_slices(base.slices, plan.slices)
        return Changes(base.digest, plan.digest, allocation.changes, stopped)
    # If only terms or refusals differ it is the same plan, and the way to it still stands.
    return None if base.seal else _worth_sealing(root / CHANGES, base)


def _worth_sealing(path: Path, plan: Plan) -> Changes | None:
    """A file that fails the checks that it can have is left, and goes on failing."""
    try:
        changes = load_changes(path)
    except TpuplanError:
        return None
    return None if any(check_changes(plan, changes)) else changes


def _check_same_kind(path: Path, plan: Plan, base: Plan | None) -> None:
    """Or a failure that was only rehearsed would move a real slice."""
    if base is None or base.rehearsal == plan.rehearsal:
        return
    if plan.rehearsal:
        message = (
            "a real fleet made this plan, and a rehearsal's fleet may not change it; give the "
            "rehearsal a new plan folder with `--out`"
        )
    else:
        message = (
            "a rehearsal made this plan, and a real fleet may not change it; name the real "
            "plan's folder, or move this one away to start a real plan here"
        )
    raise refusal("rehearsal", message, path)


def _check_nothing_is_overwritten(path: Path, programs: Programs, base: Plan | None) -> None:
    """Where the folder gains a pod, or its first plan, a file in the way is somebody else's."""
    if base and not base.pods:  # its records are lost, so nothing tells whose a file is
        return
    known = {fold(record.name) for record in base.pods if not record.managed} if base else set()
    pods = [p for p in programs if fold(p) not in known and (path / programs_folder(p)).exists()]
    read = base.programs if base else {}
    names = [program_path(p, s) for p in pods for s in SWITCHES if s not in read.get(p, {})]
    for name in names if base else (CHANGES, *names):
        if (path / name).exists():
            message = (
                "this file is part of no plan and would be overwritten; move it, "
                "or use another --out"
            )
            raise refusal("unwritable", message, path / name)
