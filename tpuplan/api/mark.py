"""Recording a failure, a mend, a drain or a cordon in the fleet file."""

from collections.abc import Iterable
from pathlib import Path

from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.lock import fleet_locked
from tpuplan.files.fleet.marks import Mark, Marker
from tpuplan.files.paths import PathText
from tpuplan.files.reading.encoding import read_bytes
from tpuplan.files.writing.atomic import write_file
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusing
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
        preview = None if plan is None else _repairs(now, plan)
        if editor.is_changed:
            write_file(path, text)
    notes = tuple(dict.fromkeys(marker.notes))
    return Marked(now, editor.is_changed, tuple(marker.done), notes, preview)


def _repairs(fleet: Fleet, folder: PathText) -> Allocation:
    from tpuplan.api.allocate import allocate  # marking alone needs none of the planner
    from tpuplan.api.plans import load_plan

    return allocate(fleet, previous=load_plan(folder))
