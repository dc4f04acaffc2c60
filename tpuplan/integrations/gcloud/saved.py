"""What `gcloud compute reservations sub-blocks list` saved: JSON, YAML documents or CSV."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from tpuplan.model.problem import TpuplanError
from tpuplan.reading.document import Document
from tpuplan.reading.json_file import JsonFile
from tpuplan.reading.sheet import Sheet
from tpuplan.reading.source import Source
from tpuplan.reading.text_stream import TextStream

# The fields that we read, in lower case with no underscores, and the key that each is under.
_FIELDS = {
    **dict.fromkeys(("name", "kind", "count", "status", "zone", "selflink"), ""),
    **dict.fromkeys(("inusecount", "inusehostcount"), ""),
    **dict.fromkeys(("block", "subblock"), "physicaltopology"),
    **dict.fromkeys(
        ("healthstatus", "degradedhostcount", "healthyhostcount", "degradedinfracount"),
        "healthinfo",
    ),
    **dict.fromkeys(
        ("maintenanceongoingcount", "subblockinframaintenanceongoingcount"),
        "reservationsubblockmaintenance",
    ),
}
_SAVE = "save `gcloud compute reservations sub-blocks list --format=json`"


@dataclass(frozen=True)
class SubBlockEntry:
    fields: dict[str, str]
    report: Callable[[str, str], None]  # takes a code and a message


def read_entries(stream: TextStream) -> tuple[Source, str, list[SubBlockEntry]]:
    """The file, the name of its format, and its sub-blocks."""
    source = Source(stream.path, "".join(stream.lines()))
    start = re.sub(r"(?m)^#.*", "", source.text[:4096]).lstrip()
    if not start or start.startswith(("Listed 0 items", "ERROR: ")):
        raise source.fatal(1, 1, "syntax", f"the file lists nothing; {_SAVE}")
    if start[0] in "[{":
        source = JsonFile(stream.path, source.text)
        form, entries = "JSON", list(_json_entries(source))
    elif re.match(r"---|%YAML|(- +)?\w+:\s", start):
        form, entries = "YAML", list(_yaml_entries(source))
    else:
        columns = {name: parent + name if parent else "" for name, parent in _FIELDS.items()}
        others = [name for name in _FIELDS if name not in ("name", "kind", "zone", "subblock")]
        source = Sheet(stream, columns, [["name", "subblock"], others])
        form = "CSV"
        entries = [
            SubBlockEntry(row.cells, partial(source.report, row, "name")) for row in source.rows()
        ]
    source.raise_errors()
    if not entries:
        raise source.fatal(1, 1, "missing-key", f"the file lists no sub-block; {_SAVE}")
    return source, form, entries


def _json_entries(file: JsonFile) -> Iterator[SubBlockEntry]:
    for path, item in _items(file.data):
        yield SubBlockEntry(_fields(item), partial(file.report, path))


def _yaml_entries(source: Source) -> Iterator[SubBlockEntry]:
    def report(line: int, code: str, message: str) -> None:
        source.add(source.problem_at(line, 1, code, message))

    before = 0
    for text in re.split(r"(?m)^(?=---(?:\s|$))", re.sub(r"\A%YAML.*", "", source.text)):
        try:
            document = Document(source.path, text)
            document.raise_errors()
        except TpuplanError:
            # Once more, so that the lines in its messages are those of the whole file.
            Document(source.path, "\n" * before + text).raise_errors()
            raise
        for path, item in _items(document.tree.data) if document.tree.data else ():
            yield SubBlockEntry(
                _fields(item), partial(report, before + document.tree.locate(path)[0])
            )
        before += text.count("\n")


def _items(data: Any) -> list[tuple[tuple[str | int, ...], Any]]:
    """Those of a list, of the REST API's page, or the one that `describe` gives."""
    if isinstance(data, list):
        return [((index,), item) for index, item in enumerate(data)]
    if isinstance(data, dict) and isinstance(data.get("items"), list):
        return [(("items", index), item) for index, item in enumerate(data["items"])]
    if isinstance(data, dict) and "resource" in data:
        return [(("resource",), data["resource"])]
    return [((), data)]


def _fields(item: Any) -> dict[str, str]:
    found, top = {"maintenanceongoingcount": "0"}, _plain_keys(item)  # left out if there is none
    parents = {parent: _plain_keys(top.get(parent)) for parent in set(_FIELDS.values())}
    for name, parent in _FIELDS.items():
        value = parents[parent].get(name, top.get(name))
        if value is not None and str(value).strip():
            found[name] = str(value).strip()
    return found


def _plain_keys(value: Any) -> dict[str, Any]:
    items = value.items() if isinstance(value, dict) else ()
    return {key.lower().replace("_", ""): item for key, item in items}
