"""Making or refreshing a fleet file from another tool's inventory."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tpuplan.files.fleet.inventory_sheet import read_inventory
from tpuplan.files.fleet.reader import read_fleet
from tpuplan.files.fleet.refresh import refreshed
from tpuplan.files.reading.document import Document, open_document
from tpuplan.files.reading.encoding import read_bytes
from tpuplan.integrations.gke.nodes import read_nodes
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import parse_generation
from tpuplan.model.observation import Observation, SeenPod
from tpuplan.model.problem import TpuplanError, errors_in, refusing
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
    old: tuple[Document, Fleet] | None = None
    line_end = "\n"
    if onto and onto.is_file() and (saved := read_bytes(onto)).strip():
        document = open_document(onto, "fleet")
        old = document, read_fleet(document)
        document.raise_errors()
        line_end = "\r\n" if b"\r" in saved else "\n"
    seen = observe(old[1] if old else None)
    with refusing("--source"):
        text = refreshed(old, seen, parse_name(source))
    result = open_document(path, "fleet", text)
    fleet = read_fleet(result)
    if problems := errors_in(result.problems):
        raise TpuplanError(
            replace(
                p,
                message=f"the fleet that this makes is not valid: {p.message}",
                line=1,
                column=1,
                excerpt=None,
            )
            for p in problems
        )
    return Imported(
        text.replace("\n", line_end),
        len(fleet.pods),
        sum(len(pod.cubes) for pod in fleet.pods),
        sum(len(pod.failures) for pod in fleet.pods),
        old is None or text != old[0].text,
        tuple(seen.notes),
    )
