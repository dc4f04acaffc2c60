"""Recording a failure, a mend, a drain or a cordon in the fleet file."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.lock import fleet_locked
from tpuplan.files.fleet.marks import Mark, Marker
from tpuplan.files.paths import PathText
from tpuplan.files.writing.atomic import write_file
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import TpuplanError, refusing
from tpuplan.reading.encoding import read_bytes
from tpuplan.results.allocation import Allocation
from tpuplan.results.marked import Marked
from tpuplan.text.names import parse_keyword


def mark(
    fleet: PathText,
    state: str,
    parts: Iterable[str],
    *,
    note: str | None = None,
    plan: PathText | None = None,
) -> Marked:
    """Mark parts failed, ok, draining or cordoned: all of them, or if one is refused, none."""
    path = Path(fleet)
    read_bytes(path)  # a mistyped path gets its error before a lock is made beside it
    with fleet_locked(path), refusing():
        editor = FleetEditor(path, must_exist=True)
        marker = Marker(editor, parse_keyword(Mark, "state", state), note)
        marker.mark_all([parts] if isinstance(parts, str) else list(parts))
        text, now = editor.result(path)
        preview = None if plan is None else _repairs(now, _loaded(plan))
        if editor.is_changed:
            write_file(path, text)
    notes = tuple(dict.fromkeys(marker.notes))
    return Marked(now, editor.is_changed, tuple(marker.done), notes, preview)


def previewed(marked: Marked, folder: PathText) -> Marked:
    """For a plan that nobody named: it may be another fleet's, and must not hold up the mark."""
    try:
        plan = _loaded(folder)
        if plan.rehearsal != marked.fleet.rehearsal:
            return marked
        return replace(marked, preview=_repairs(marked.fleet, plan))
    except TpuplanError as error:
        note = f"What `allocate` will do to {folder} is not known: {error.problems[0]}"
        return replace(marked, notes=(*marked.notes, note))


def _loaded(folder: PathText) -> Plan:
    from tpuplan.api.plans import load_plan

    return load_plan(folder)


def _repairs(fleet: Fleet, plan: Plan) -> Allocation:
    from tpuplan.api.allocate import allocate  # marking alone needs none of the planner

    return allocate(fleet, previous=plan)
