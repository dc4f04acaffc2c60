"""The failures that an import saw, in place of those that its source wrote before."""

from collections.abc import Iterator, Mapping

from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.spec import FailureSpec
from tpuplan.model.address import resolve
from tpuplan.model.fleet import Failure, Part
from tpuplan.model.observation import Observation
from tpuplan.text.names import fold
from tpuplan.text.words import listed


def refresh_failures(
    editor: FleetEditor, seen: Observation, source: str, renamed: Mapping[str, str]
) -> list[str]:
    """Gives the parts that were mended only because the import no longer lists them."""
    wanted = {(part, fold(address)): (address, note) for part, address, note in _failures(seen)}
    new_names = {fold(old): new for old, new in renamed.items()}
    stale: dict[int, str] = {}
    for index, spec in enumerate(editor.spec.failures if editor.spec else []):
        part, address = _part_of(spec)
        if part is Part.HOST and fold(address) in new_names:  # the old name now leads nowhere
            editor.file.set(editor.failure_nodes()[index], "host", new_names[fold(address)])
        if spec.source == source:
            failure = resolve(editor.fleet, part, address)
            still = wanted.pop((part, fold(failure.address)), None)
            if still is None and _is_covered(seen, failure):
                stale[index] = failure.address
            elif still and still[1] not in ("", spec.note):
                editor.file.set(editor.failure_nodes()[index], "note", still[1])
    if stale or wanted:
        editor.remove_failures(list(stale))
        nodes = editor.failure_nodes()
        for (part, _), (address, note) in sorted(wanted.items()):
            entry = {part.value: address} | ({"note": note} if note else {}) | {"source": source}
            nodes.append(editor.file.new(entry))
        editor.tidy_failures()
    named = seen.named | {fold(part.address) for part in seen.parts}
    return [address for address in stale.values() if fold(address) not in named]


def _is_covered(seen: Observation, failure: Failure) -> bool:
    """Whether the import would have told of this part, had it still failed."""
    pod = seen.pods.get(fold(failure.pod))
    cube = pod.cubes.get(fold(failure.cube or "")) if pod else None
    if failure.part not in (Part.HOST, Part.CUBE, Part.PARTITION):
        return seen.covers_fleet
    if cube:
        host = int(failure.address.rpartition("/h")[2]) if failure.part is Part.HOST else None
        if host in cube.kept_faults:
            return False
    elif seen.only_listed:
        return False
    return seen.covers_fleet or bool(pod and pod.has_health)


def _failures(seen: Observation) -> Iterator[tuple[Part, str, str]]:
    for pod in seen.pods.values():
        for cube in pod.cubes.values():
            for host, notes in cube.faults.items():
                address, note = f"{pod.name}/{cube.name}", listed(filter(None, notes), 3)
                if isinstance(host, str):
                    yield Part.PARTITION, f"{address}/{host}", note
                elif host:
                    yield Part.HOST, f"{address}/h{host}", note
                else:
                    yield Part.CUBE, address, note
    for failure, has_failed in seen.parts.items():
        if has_failed:
            yield failure.part, failure.address, failure.note or ""


def _part_of(spec: FailureSpec) -> tuple[Part, str]:
    part = next(part for part in Part if getattr(spec, part) is not None)
    return part, getattr(spec, part)
