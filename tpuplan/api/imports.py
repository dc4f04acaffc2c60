"""Making or refreshing a fleet file from another tool's inventory."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path

from tpuplan.files.fleet.editor import FleetEditor, cubes_of
from tpuplan.files.fleet.inventory_sheet import read_inventory
from tpuplan.files.fleet.lock import fleet_locked
from tpuplan.files.fleet.refresh import refresh
from tpuplan.files.fleet.sheet_sources import left_by_other_sheets, source_of, take_over_unnamed
from tpuplan.files.writing.atomic import write_file
from tpuplan.integrations.gcloud.sub_blocks import observe_sub_blocks
from tpuplan.integrations.gke.saved import observe_files
from tpuplan.integrations.netbox.devices import observe_devices
from tpuplan.integrations.netbox.export import open_export
from tpuplan.integrations.slurm.node_health import observe_sinfo
from tpuplan.model.generation import parse_generation
from tpuplan.model.host_index import HostIndex
from tpuplan.model.observation import Observation, SeenPod
from tpuplan.model.problem import refusal, refusing
from tpuplan.reading.text_stream import TextStream
from tpuplan.results.imported import Imported
from tpuplan.text.names import fold, parse_name

_FIELD_NAMES = {"name": "host", "rack": "cube", "status": "state"}


def import_kubernetes(
    paths: Sequence[Path],
    onto: Path | None,
    source: str,
    context: str | None = None,
    *,
    tolerate: Sequence[str] = (),
    workloads: bool = False,
) -> Imported:
    """From saved lists; with none, from the context that is named, or else from the fleet's."""

    def observe(editor: FleetEditor) -> Observation:
        fleet = editor.fleet
        if paths:
            return observe_files(paths, fleet, tolerate)
        contexts = [context] if context else [p.cluster.context for p in fleet.pods if p.cluster]
        if not contexts:
            mend = "the current context is never assumed"
            raise refusal("usage", f"name a FILE, or a cluster with --context; {mend}")
        from tpuplan.live.cluster.reading import Clusters, observe_cluster

        with closing(Clusters()) as clusters:
            seen = [
                observe_cluster(fleet, name, clusters, tolerate, workloads=workloads)
                for name in dict.fromkeys(contexts)
            ]
        return Observation.joined(seen)

    if workloads and paths:
        raise refusal("usage", "--workloads needs a live cluster; give --context in place of FILE")
    return _merge(observe, paths[0] if paths else onto or Path("-"), onto, source)


def import_csv(
    path: Path,
    onto: Path | None,
    source: str | None,
    pod: str | None,
    generation: str | None,
    managed: str | None,
    columns: Mapping[str, str] | None = None,
    roles: Sequence[str] = (),
) -> Imported:
    """From a sheet of our own form, or NetBox's export. `columns` gives fields their headings.

    With no `source`, it is the file's name.
    """
    with refusing("--source"):
        name = parse_name(source) if source else source_of(path)
    defaults = _defaults(pod, generation, managed)
    chosen = {field.replace("_", ""): heading for field, heading in (columns or {}).items()}
    chosen = {_FIELD_NAMES.get(field, field): heading for field, heading in chosen.items()}

    def observe(editor: FleetEditor) -> Observation:
        file, has_roles = TextStream(path), bool(roles) or "role" in chosen
        if export := open_export(file, chosen, HostIndex(editor.fleet), is_known=has_roles):
            seen = observe_devices(export, editor.fleet, defaults, roles)
        else:
            seen = read_inventory(file, editor.fleet if editor.document else None, defaults, chosen)
        if not source:
            seen.notes += take_over_unnamed(editor, name)
        seen.notes += left_by_other_sheets(editor, name)
        return seen

    return _merge(observe, path, onto, name)


def import_slurm(path: Path, onto: Path | None, source: str) -> Imported:
    """From the output of `sinfo`, onto a fleet that names its hosts."""
    return _merge(lambda editor: observe_sinfo(path, editor.fleet), path, onto, source)


def import_gcloud(
    path: Path, onto: Path | None, source: str, pod: str | None, generation: str | None
) -> Imported:
    """From a list of a reservation's sub-blocks."""
    defaults = _defaults(pod, generation, None)

    def observe(editor: FleetEditor) -> Observation:
        by_note = {
            fold(cube.note): (spec.name, cube.name)
            for spec, _ in editor.pods
            for cube in cubes_of(spec)
            if cube.note
        }
        return observe_sub_blocks(TextStream(path), editor.fleet, defaults, by_note)

    return _merge(observe, path, onto, source)


def _defaults(pod: str | None, generation: str | None, managed: str | None) -> SeenPod:
    with refusing():
        return SeenPod(
            parse_name(pod) if pod else "",
            parse_generation(generation).name if generation else "",
            managed,
        )


def _merge(
    observe: Callable[[FleetEditor], Observation], path: Path, onto: Path | None, source: str
) -> Imported:
    """Writes `onto`, if there is one and it changes."""
    with fleet_locked(onto):
        imported = merged(FleetEditor(onto), observe, path, source)
        if onto and imported.changed:
            write_file(onto, imported.text)
    return imported


def merged(
    editor: FleetEditor, observe: Callable[[FleetEditor], Observation], path: Path, source: str
) -> Imported:
    seen = observe(editor)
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
        seen.read_as,
    )
