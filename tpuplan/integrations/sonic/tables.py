"""SONiC-OCS: its table, its commands and its status. North is A; south is B."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tpuplan.files.reading.json_file import JsonFile
from tpuplan.files.reading.source import Source
from tpuplan.integrations.scripts import assumption, script
from tpuplan.model.circuit import LiveTable, Pair, SwitchChange, Table
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted, suggestion

TABLE = "OCS_CROSS_CONNECT"
_LIT, _DARK = ("tuned", "connected"), ("tuning", "blocked", "failed")
_ADDS_A_CALL = 16


def _name(north: int, south: int) -> str:
    return f"{north}A-{south}B"


def table_text(table: Table, ports: int) -> str:
    entries = {_name(n, s): {"a_side": f"{n}A", "b_side": f"{s}B"} for n, s, _ in table}
    return json.dumps({TABLE: entries}, indent=2) + "\n"


def commands_text(change: SwitchChange, assumed: LiveTable, source: str, ports: int) -> str:
    names = [_name(north, south) for north, south, _ in change.add]
    calls = [",".join(names[at : at + _ADDS_A_CALL]) for at in range(0, len(names), _ADDS_A_CALL)]
    return script(
        assumption(
            change.pod, change.switch, assumed, source, (_name(*p) for p in sorted(assumed.pairs))
        ),
        [
            *(f"config ocs cross-connect delete {_name(n, s)}" for n, s, _ in change.remove),
            # Any other mode takes ports away from live circuits, or clears the switch.
            *(f"config ocs cross-connect add {call} safe" for call in calls),
        ],
    )


def read_json(file: JsonFile, ports: int) -> LiveTable:
    entries = file.data[TABLE]
    if not isinstance(entries, dict):
        file.report((TABLE,), "bad-type", f"{TABLE} must map each circuit's name to its two sides")
        entries = {}
    circuits = {}
    for key, entry in entries.items():
        try:
            pair, state = _circuit(entry if isinstance(entry, dict) else {}, ports)
            circuits[pair] = state
        except BadValue as error:
            file.report((TABLE, key), error.code, str(error))
    return _live(circuits)


def read_status(source: Source, ports: int) -> LiveTable:
    """The output of `show ocs cross-connect status`, or of `config`, which has no states."""
    header: list[str] = []
    circuits = {}
    for number, cells in _rows(source.text):
        if "a_side" in cells and "b_side" in cells:
            header = cells
        elif header and (len(cells) == len(header) or re.match("[0-9]", cells[0])):
            try:
                if len(cells) != len(header):
                    raise BadValue(
                        "syntax", "this row does not match the header; was it cut short?"
                    )
                pair, state = _circuit(dict(zip(header, cells, strict=True)), ports)
                circuits[pair] = state
            except BadValue as error:
                source.add(source.problem_at(number, 1, error.code, str(error)))
    if not header:
        message = "this is no switch table that tpuplan reads; save `show ocs cross-connect status`"
        raise source.fatal(1, 1, "unknown-format", message)
    return _live(circuits)


def _rows(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        # Rules between rows, and a shell's prompts, come along with a pasted table.
        if re.search(r"\w", line) and not re.match(r"\S+@\S+[$#]", line):
            yield number, line.lower().replace("|", " ").split()


def _circuit(entry: dict[str, Any], ports: int) -> tuple[Pair, str | None]:
    sides = []
    for key, letter in (("a_side", "A"), ("b_side", "B")):
        match = re.fullmatch(rf"([0-9]{{1,9}}){letter}", str(entry.get(key)).strip(), re.IGNORECASE)
        if not match or not 1 <= int(match[1]) <= ports:
            message = (
                f"`{key}` is {quoted(entry.get(key))}; it must be from 1{letter} to {ports}{letter}"
            )
            raise BadValue("port-range", message)
        sides.append(int(match[1]))
    states = [str(entry.get(f"{side}_side_status", "tuned")).lower() for side in "ab"]
    for state in states:
        if state not in _LIT + _DARK:
            raise BadValue(
                "bad-value", f"unknown state {quoted(state)}; {suggestion(state, _LIT + _DARK)}"
            )
    return (sides[0], sides[1]), max(
        (s for s in states if s in _DARK), key=_DARK.index, default=None
    )


def _live(circuits: dict[Pair, str | None]) -> LiveTable:
    return LiveTable(
        frozenset(circuits), {pair: state for pair, state in circuits.items() if state}
    )
