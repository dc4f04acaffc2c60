"""changes.yaml, read and written. A large fleet's is streamed, never held as a tree."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from pydantic import Field

from tpuplan.fabric.digests import changes_seal
from tpuplan.files.plan.switch_file import (
    CircuitSpec,
    SwitchName,
    exact_name,
    exact_table,
    read_table,
    table_text,
)
from tpuplan.files.reading.document import Document, Seen, open_document
from tpuplan.files.reading.fields import Name, SliceName, Spec, Text, format_field
from tpuplan.files.writing import yaml_out
from tpuplan.model import limits
from tpuplan.model.circuit import Changes, SwitchChange
from tpuplan.model.problem import TpuplanError
from tpuplan.text.names import fold

_INDENT = " " * 6
_HEAD_LINES = 5  # format, from, to, stopped, and the key of the switches; one more with a seal
_ENTRY = re.compile(
    r"  - pod: ([^/\n]+)\n    switch: ([xyz][0-3]{2})\n    remove:(.*?\n)    add:(.*)", re.DOTALL
)


class SwitchChangeSpec(Spec):
    """What one switch must do. Every removal precedes every addition."""

    pod: Name = Field(description="The switch's pod.")
    switch: SwitchName = Field(description="The switch, such as x12.")
    remove: list[CircuitSpec] = Field([], description="The circuits to take down first.")
    add: list[CircuitSpec] = Field([], description="The circuits to make after that.")


class ChangesSpec(Spec):
    """The way from the previous plan's switch tables to this plan's."""

    format: Text = format_field("changes")
    start: Text | None = Field(
        None, alias="from", description="The digest of the plan before; null for empty switches."
    )
    to: Text | None = Field(None, description="The digest of the plan that this leads to.")
    seal: Text | None = Field(None, description="A digest of all else in this file.")
    stopped: list[SliceName] = Field(
        [], description="The earlier plan's slices that were freed or moved."
    )
    switches: list[SwitchChangeSpec] = Field([], description="Only the switches that change.")


def changes_data(changes: Changes) -> dict[str, Any]:
    switches = [
        {
            "pod": change.pod,
            "switch": change.switch,
            "remove": [circuit._asdict() for circuit in change.remove],
            "add": [circuit._asdict() for circuit in change.add],
        }
        for change in changes.switches
    ]
    return _head(changes) | {"switches": switches}


def _head(changes: Changes) -> dict[str, Any]:
    return {
        "format": "tpuplan/changes/v1",
        "from": changes.start,
        "to": changes.to,
        **({"seal": changes.seal} if changes.seal else {}),
        "stopped": list(changes.stopped),
    }


def _head_text(changes: Changes) -> str:
    return "".join(yaml_out.block(_head(changes))) + (
        "switches:\n" if changes.switches else "switches: []\n"
    )


def changes_text(changes: Changes) -> Iterator[str]:
    yield _head_text(changes._replace(seal=changes_seal(changes)))
    for pod, switch, remove, add in changes.switches:
        yield (
            f"  - pod: {yaml_out.text(pod)}\n    switch: {switch}\n"
            f"    remove:{table_text(remove, _INDENT)}    add:{table_text(add, _INDENT)}"
        )


def load_changes(path: Path) -> Changes:
    if changes := exact_changes(path):
        return changes
    document = open_document(path, "changes")
    changes = read_changes(document)
    document.raise_errors()
    return changes


def read_changes(document: Document) -> Changes:
    spec = document.parse(ChangesSpec)
    seen = Seen(document, "duplicate-name")
    switches = []
    for index, entry in enumerate(spec.switches):
        path = ("switches", index)
        remove = read_table(document, entry.remove, (*path, "remove"))
        add = read_table(document, entry.add, (*path, "add"))
        if entry.pod and entry.switch:
            cause = f"switch {entry.pod}/{entry.switch} is already listed"
            seen.is_new((fold(entry.pod), entry.switch), path, cause, "list each once")
            switches.append(SwitchChange(entry.pod, entry.switch, remove, add))
    has_list = "switches" in spec.model_fields_set
    return Changes(spec.start, spec.to, tuple(switches), tuple(spec.stopped), spec.seal, has_list)


def exact_changes(path: Path) -> Changes | None:
    """A faultless file in the form that `changes_text` writes; None for anything else."""
    try:
        if not path.is_file():  # a pipe can be read only once
            return None
        with path.open(encoding="utf-8") as stream:
            lines = iter(lambda: stream.readline(1 << 22), "")
            head = "".join(islice(lines, _HEAD_LINES))
            if not head.startswith("format: tpuplan/changes/v1\n"):
                return None
            head += next(lines, "") if "\nseal: " in head else ""
            document = Document(path, head)
            changes = read_changes(document)
            switches = _exact_switches(lines)
    except (OSError, UnicodeDecodeError, TpuplanError):
        return None
    if document.problems or switches is None:
        return None
    changes = changes._replace(switches=switches, has_list=True)
    return changes if _head_text(changes) == head else None


def _exact_switches(lines: Iterable[str]) -> tuple[SwitchChange, ...] | None:
    switches = {}
    for text in _entries(lines):
        if not (entry := _ENTRY.fullmatch(text)) or not (pod := exact_name(entry[1])):
            return None
        remove, add = exact_table(entry[3], _INDENT), exact_table(entry[4], _INDENT)
        if remove is None or add is None or (fold(pod), entry[2]) in switches:
            return None
        switches[fold(pod), entry[2]] = SwitchChange(pod, entry[2], remove, add)
    return tuple(switches.values())


def _entries(lines: Iterable[str]) -> Iterator[str]:
    entry: list[str] = []
    for line in lines:
        if entry and (line.startswith("  - ") or len(entry) > 3 * limits.PORTS):
            yield "".join(entry)
            entry = []
        entry.append(line)
    if entry:
        yield "".join(entry)
