"""Making or refreshing a fleet file from another tool's inventory."""

from collections.abc import Callable
from pathlib import Path

from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.inventory_sheet import read_inventory
from tpuplan.files.fleet.lock import fleet_locked
from tpuplan.files.fleet.refresh import refresh
from tpuplan.files.writing.atomic import write_file
from tpuplan.integrations.gke.nodes import read_nodes
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import parse_generation
from tpuplan.model.observation import Observation, SeenPod
from tpuplan.model.problem import refusing
from tpuplan.results.imported import Imported
from tpuplan.text.names import parse_name


def import_kubernetes(path: Path, onto: Path | None, source: str) -> Imported:
    return _merge(lambda fleet: read_nodes(path, fleet), path, onto, source)


def import_csv(
    path: Path,
    onto: Path | None,
    source: str,
    pod: str | None,
    generation: str | None,
    managed: str | None,
) -> Imported:
    with refusing():
        defaults = SeenPod(
            parse_name(pod) if pod else "",
            parse_generation(generation).name if generation else "",
            managed,
        )
    return _merge(lambda fleet: read_inventory(path, fleet, defaults), path, onto, source)


def _merge(
    observe: Callable[[Fleet | None], Observation], path: Path, onto: Path | None, source: str
) -> Imported:
    """Writes `onto`, if there is one and it changes."""
    with fleet_locked(onto):
        editor = FleetEditor(onto)
        seen = observe(editor.fleet if editor.document else None)
        with refusing("--source"):
            refresh(editor, seen, parse_name(source))
        text, fleet = editor.result(path)
        if onto and editor.is_changed:
            write_file(onto, text)
    return Imported(
        text,
        len(fleet.pods),
        sum(len(pod.cubes) for pod in fleet.pods),
        sum(len(pod.failures) for pod in fleet.pods),
        editor.is_changed,
        tuple(seen.notes),
    )
