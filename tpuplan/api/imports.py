"""Making or refreshing a fleet file from another tool's inventory."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.inventory_sheet import read_inventory
from tpuplan.files.fleet.lock import fleet_locked
from tpuplan.files.fleet.refresh import refresh
from tpuplan.files.writing.atomic import write_file
from tpuplan.integrations.gke.saved import observe_files
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import parse_generation
from tpuplan.model.observation import Observation, SeenPod
from tpuplan.model.problem import refusal, refusing
from tpuplan.results.imported import Imported
from tpuplan.text.names import parse_name


def import_kubernetes(
    paths: Sequence[Path], onto: Path | None, source: str, context: str | None = None
) -> Imported:
    """From saved lists; with none, from the context that is named, or else from the fleet's."""
    if paths:
        return _merge(
            lambda fleet: observe_files(paths, fleet or Fleet(())), paths[0], onto, source
        )
    return _merge(lambda fleet: _observe_live(fleet, context), onto or Path("-"), onto, source)


def _observe_live(fleet: Fleet | None, context: str | None) -> Observation:
    fleet = fleet or Fleet(())
    contexts = [context] if context else [p.cluster.context for p in fleet.pods if p.cluster]
    if not contexts:
        message = "name a FILE, or a cluster with --context; the current context is never assumed"
        raise refusal("usage", message)
    from tpuplan.live.cluster.reading import observe_cluster

    return Observation.joined([observe_cluster(fleet, name) for name in dict.fromkeys(contexts)])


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
        imported = merged(FleetEditor(onto), observe, path, source)
        if onto and imported.changed:
            write_file(onto, imported.text)
    return imported


def merged(
    editor: FleetEditor, observe: Callable[[Fleet | None], Observation], path: Path, source: str
) -> Imported:
    seen = observe(editor.fleet if editor.document else None)
    with refusing("--source"):
        refresh(editor, seen, parse_name(source))
    text, fleet = editor.result(path)
    return Imported(
        text,
        len(fleet.pods),
        sum(len(pod.cubes) for pod in fleet.pods),
        sum(len(pod.failures) for pod in fleet.pods),
        editor.is_changed,
        tuple(seen.notes),
        fleet,
    )
