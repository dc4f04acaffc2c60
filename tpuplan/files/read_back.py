"""A folder of what the switches hold: POD/SWITCH in any format that tpuplan reads."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from tpuplan.files.plan.switch_file import read_program
from tpuplan.integrations.read_back import parse_read_back
from tpuplan.model.fleet import Pod
from tpuplan.model.live_table import LiveTable
from tpuplan.model.problem import TpuplanError, refusal
from tpuplan.reading.document import open_document
from tpuplan.reading.encoding import name_on_disk, read_text
from tpuplan.results.drift import ReadBack
from tpuplan.text.names import fold
from tpuplan.topology.cube import SWITCHES

_TABLES = (".json", ".yaml", ".yml", ".txt", ".xml", "")  # these win over any other, such as .log
_NOT_TABLES = (".sh", ".bak", ".orig")
_OUR_FORMAT = re.compile(r"""format["']?\s*:\s*["']?\s*tpuplan/""", re.IGNORECASE)


def read_back(folder: Path, pods: dict[str, Pod], vendor: str | None = None) -> ReadBack:
    """The tables that are there, by the plan's names for pods. A failed switch's is not read."""
    if not folder.is_dir():
        raise refusal("unreadable", "there is no such folder; check the path", folder)
    homes = {
        fold(entry.name): entry
        for root in (folder, folder / "switches")
        for entry in sorted(root.glob("*"))
    }
    found = ReadBack()
    for name, pod in pods.items():
        home, files = homes.get(fold(name_on_disk(name))), defaultdict(list)
        for path in sorted(home.glob("*")) if home else ():
            if path.stem.lower() in SWITCHES and path.suffix.lower() not in _NOT_TABLES:
                files[path.stem.lower()].append(path)
        for switch in sorted(files.keys() - set(pod.switches_down)):
            try:
                found.tables[name, switch] = _table(files[switch], pod, switch, vendor)
            except TpuplanError as error:
                found.problems += [replace(p, pod=name, switch=switch) for p in error.problems[:3]]
    return found


def _table(paths: list[Path], pod: Pod, switch: str, vendor: str | None) -> LiveTable:
    path, *others = [path for path in paths if path.suffix.lower() in _TABLES] or paths
    if others:
        message = f"this is a second read-back of {pod.name}/{switch}; keep one, or join them"
        raise refusal("conflict", message, others[0])
    text = read_text(path)
    if _OUR_FORMAT.search(text):
        return _our_program(path, text, pod, switch)
    vendor = pod.control.driver if pod.control else vendor
    return parse_read_back(path, text, pod.generation.ports, vendor)


def _our_program(path: Path, text: str, pod: Pod, switch: str) -> LiveTable:
    program = read_program(document := open_document(path, "switch", text))
    # A real switch can hold a port twice. That is drift, not a faulty file.
    if (problems := [p for p in document.problems if p.code != "port-twice"]) or not program:
        raise TpuplanError(problems)
    if (fold(program.pod), program.switch) != (fold(pod.name), switch):
        raise refusal(
            "wrong-place", f"this is the table of {program.pod}/{program.switch}; move it", path
        )
    return LiveTable.of({(north, south) for north, south, _ in program.table})
