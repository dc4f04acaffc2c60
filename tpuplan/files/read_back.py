"""A folder of what the switches hold: POD/SWITCH in any format that tpuplan reads."""

from pathlib import Path

from tpuplan.files.plan.switch_file import exact_program, read_program
from tpuplan.files.reading.document import open_document
from tpuplan.files.reading.encoding import name_on_disk, read_text
from tpuplan.files.reading.json_file import JsonFile
from tpuplan.files.reading.source import Source
from tpuplan.integrations.polatis import tables as polatis
from tpuplan.integrations.sonic import tables as sonic
from tpuplan.model.circuit import LiveTable, SwitchKey
from tpuplan.model.fleet import Pod
from tpuplan.model.problem import Problem, TpuplanError, refusal
from tpuplan.text.names import fold
from tpuplan.topology.cube import SWITCHES

_SUFFIXES = (".json", ".yaml", ".yml", ".txt", "")


def read_back(folder: Path, pods: dict[str, Pod]) -> dict[SwitchKey, LiveTable]:
    """The tables that are there, by the plan's names for pods. A failed switch's is not read."""
    if not folder.is_dir():
        raise refusal("unreadable", "there is no such folder; check the path", folder)
    homes = {
        fold(entry.name): entry
        for root in (folder, folder / "switches")
        for entry in sorted(root.glob("*"))
    }
    tables: dict[SwitchKey, LiveTable] = {}
    problems: list[Problem] = []
    for name, pod in pods.items():
        home = homes.get(fold(name_on_disk(name)))
        for path in sorted(home.glob("*")) if home else ():
            switch = path.stem.lower()
            if (
                switch not in SWITCHES
                or path.suffix.lower() not in _SUFFIXES
                or switch in pod.switches_down
            ):
                continue
            try:
                if (name, switch) in tables:
                    raise refusal(
                        "conflict", f"this is a second read-back of {name}/{switch}; keep one", path
                    )
                tables[name, switch] = _table(path, pod, switch)
            except TpuplanError as error:
                problems += error.problems
    if problems:
        raise TpuplanError(problems)
    return tables


def _table(path: Path, pod: Pod, switch: str) -> LiveTable:
    text, ports = read_text(path), pod.generation.ports
    source: Source
    if "tpuplan/" in text.lower():
        return _our_program(path, text, pod, switch)
    if text.lstrip().startswith(("{", "[")):
        source = JsonFile(path, text)
        readers = [
            f.read_json
            for f in (sonic, polatis)
            if isinstance(source.data, dict) and f.TABLE in source.data
        ]
        if not readers and source.data != {}:
            message = f"found neither {sonic.TABLE} nor {polatis.TABLE}; is it the right file?"
            raise source.fatal(1, 1, "unknown-format", message)
        table: LiveTable = readers[0](source, ports) if readers else LiveTable(frozenset())
    else:
        source = Source(path, text)
        table = sonic.read_status(source, ports)
    source.raise_errors()
    return table


def _our_program(path: Path, text: str, pod: Pod, switch: str) -> LiveTable:
    if not (program := exact_program(text)):
        document = open_document(path, "switch", text)
        program = read_program(document)
        # A real switch can hold a port twice. That is drift, not a faulty file.
        if (problems := [p for p in document.problems if p.code != "port-twice"]) or not program:
            raise TpuplanError(problems)
    if (fold(program.pod), program.switch) != (fold(pod.name), switch):
        raise refusal(
            "wrong-place", f"this is the table of {program.pod}/{program.switch}; move it", path
        )
    return LiveTable(frozenset((north, south) for north, south, _ in program.table))
