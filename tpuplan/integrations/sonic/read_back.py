"""What a SONiC switch holds: from its JSON, or from the pasted tables of either dialect."""

import json
import re
from collections.abc import Iterator
from typing import Any

from tpuplan.integrations.sonic.circuits import (
    CONFIG,
    ID,
    LIST,
    STATUS,
    CircuitStatus,
    joined,
    parse_sides,
    parse_status,
    sides,
)
from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveTable
from tpuplan.reading.json_file import JsonFile
from tpuplan.reading.source import Source
from tpuplan.reading.yaml_tree import KeyPath
from tpuplan.text.bad_value import BadValue

_PROMPT = re.compile(r"(\S+ +)?\[?\S+@\S+( \S+)?[$#>]( |$)|[$#] |(.*[$#>%] *)?(sudo )?show ocs")
_PORT = re.compile(r"\d[AB]\b")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\n]*\x07")  # and a window's title
_TOTAL = re.compile(r"[A-Za-z -]+: *[0-9]+\s*")
_STATUS_ROW = re.compile(r"(.+?)\s+([a-z_-]+)(?:\s+([0-9]+[AB]\b.*))?", re.IGNORECASE)
_HEADINGS = {"cross connect id": "id", "a side": "a_side", "b side": "b_side"}


class SonicTables:
    """The configuration and the status, as far as they have been read."""

    def __init__(self, ports: int) -> None:
        self.ports = ports
        self.config: dict[str, Pair] | None = None
        self.status: dict[str, CircuitStatus] | None = None

    def live(self) -> LiveTable:
        return joined(self.config, self.status)

    def take_json(self, file: JsonFile) -> None:
        for name, path, table in _json_tables(file.data, ()):
            self._begin(is_status=name == STATUS)
            entries = table.get(LIST, table) if isinstance(table, dict) else None
            path += (LIST,) if isinstance(table, dict) and LIST in table else ()
            if not isinstance(entries, dict | list):
                file.report(path, "bad-type", f"{name} must list circuits; is it the right file?")
                continue
            for at, entry in entries.items() if isinstance(entries, dict) else enumerate(entries):
                entry = entry if isinstance(entry, dict) else {}
                try:
                    self._take(
                        entry.get(ID, at if isinstance(at, str) else None), entry, name == STATUS
                    )
                except BadValue as error:
                    file.report((*path, at), error.code, str(error))

    def take_text(self, source: Source) -> None:
        header: list[str] | None = None
        for number, line in _lines(source.text):
            if _PROMPT.match(line) or (line[-1] in "$#>%" and not _PORT.search(line)):
                header = None
            elif found := _header(line):
                header = found
                self._begin(is_status=any("status" in column for column in header))
            elif header and (len(line.split()) >= len(header) - 1 or _PORT.search(line)):
                try:
                    entry = _row(line, header)
                    self._take(entry.get("id"), entry, any("status" in key for key in header))
                except BadValue as error:
                    source.add(source.problem_at(number, 1, error.code, str(error)))
        if self.config is None and self.status is None:
            message = (
                "this is no switch table that tpuplan reads; save what `show ocs cross-connect "
                "status` or `show ocs-cross-connect-table` prints"
            )
            raise source.fatal(1, 1, "unknown-format", message)

    def _begin(self, *, is_status: bool) -> None:
        if is_status:
            self.status = self.status or {}
        else:
            self.config = self.config or {}

    def _take(self, key: object, entry: dict[str, Any], is_status: bool) -> None:
        pair = parse_sides(entry, self.ports) if "a_side" in entry or not is_status else None
        status = parse_status(entry)
        if key is None and pair:
            key = "{}A-{}B".format(*pair)
        if key is None or (is_status and not status):
            raise BadValue("missing-key", f"a circuit's status needs `{ID}` and `status`")
        if pair and not is_status and self.config is not None:
            self.config[str(key)] = pair
        if status:
            self.status = self.status or {}
            self.status[str(key)] = status._replace(pair=pair or status.pair)


def is_sonic(data: object) -> bool:
    return any(_json_tables(data, ()))


def read_json(file: JsonFile, ports: int) -> LiveTable:
    tables = SonicTables(ports)
    tables.take_json(file)
    return tables.live()


def read_text(source: Source, ports: int) -> LiveTable:
    tables = SonicTables(ports)
    tables.take_text(source)
    return tables.live()


def as_text(table: LiveTable) -> str:
    config = [{ID: c.key, **sides(c.pair)} for c in table.circuits if c.pair and c.is_configured]
    status = [
        {ID: c.key, "status": c.dark or "enabled"} for c in table.circuits if c.dark != "absent"
    ]
    tables = {f"sonic-ocs:{CONFIG}": {LIST: config}, f"sonic-ocs:{STATUS}": {LIST: status}}
    return json.dumps(tables, indent=2) + "\n"


def _json_tables(data: object, path: KeyPath) -> Iterator[tuple[str, KeyPath, Any]]:
    for key, value in data.items() if isinstance(data, dict) else ():
        name = key.removeprefix("sonic-ocs:")
        if name in (CONFIG, STATUS):
            yield name, (*path, key), value
        elif name == "sonic-ocs":
            yield from _json_tables(value, (*path, key))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Without rules, totals, or a terminal's codes."""
    for number, line in enumerate(_COLOUR.sub("", text).split("\n"), 1):
        if re.search(r"\w", line) and not _TOTAL.fullmatch(line):
            yield number, line.replace("|", " ").strip()


def _header(line: str) -> list[str] | None:
    text = " ".join(line.lower().split())
    for spelling, name in _HEADINGS.items():
        text = text.replace(spelling, name)
    columns = text.replace("_side status", "_side_status").replace("l path", "l_path").split()
    columns = ["id" if column == ID else column for column in columns]
    return (
        columns
        if {"a_side", "b_side"} <= set(columns) or {"id", "status"} <= set(columns)
        else None
    )


def _row(line: str, header: list[str]) -> dict[str, Any]:
    """A key may hold spaces, and so does a physical path, which comes last."""
    if header[-1] == "physical_path" and (row := _STATUS_ROW.fullmatch(line)):
        return {"id": row[1], "status": row[2], "physical_path": row[3]}
    cells = line.rsplit(None, len(header) - 1) if header[0] == "id" else line.split()
    if len(cells) != len(header):
        raise BadValue("syntax", "this row does not match the header; was it cut short?")
    return dict(zip(header, cells, strict=True))
