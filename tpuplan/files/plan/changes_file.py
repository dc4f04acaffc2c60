"""changes.yaml, read and written. A large fleet's is read in pieces, never held as one tree."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from io import StringIO
from pathlib import Path
from typing import Any

from pydantic import Field

from tpuplan.fabric.digests import changes_seal
from tpuplan.files.plan.switch_file import (
    CircuitSpec,
    SwitchName,
    read_table,
    table_text,
)
from tpuplan.model.circuit import Changes, SwitchChange
from tpuplan.model.problem import TpuplanError
from tpuplan.reading.document import Document, Seen, open_document
from tpuplan.reading.fields import Name, SliceName, Spec, Text, format_field
from tpuplan.text import yaml_out
from tpuplan.text.names import fold

_FORMAT = "format: tpuplan/changes/v1"
_INDENT = " " * 6
_ENTRY, _TABLES = "\n  - pod: ", "\n    remove:"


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
    if changes := read_in_pieces(path):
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
    return Changes(spec.start, spec.to, tuple(switches), tuple(spec.stopped), spec.seal)


def read_in_pieces(path: Path) -> Changes | None:
    """Of any size. Most switches have the text of another, and that is read only once.

    None if it is faulty or laid out in another way, which reading it whole will show.
    """

    @cache
    def parsed(text: str) -> Changes:
        changes = read_changes(document := open_document(path, "changes", text))
        document.raise_errors()
        return changes

    with suppress(OSError, ValueError, TpuplanError):
        with path.open(encoding="utf-8") if path.is_file() else StringIO() as stream:
            start = stream.readline(len(_FORMAT) + 1)
            head, *entries = (start + stream.read() if start == f"{_FORMAT}\n" else "").split(
                _ENTRY
            )
        pieces = [entry.partition(_TABLES) for entry in entries]
        outline = parsed(head + "".join(_ENTRY + names for names, _, _ in pieces))
        one = f"{_FORMAT}\nswitches:{_ENTRY}p\n    switch: x00{_TABLES}"
        tables = (parsed(one + rest) for _, _, rest in pieces)
        switches = []
        for names, found in zip(outline.switches, tables, strict=True):
            (its,) = found.switches
            if names.remove or names.add or found != Changes(None, None, (its,), ()):
                return None
            switches.append(names._replace(remove=its.remove, add=its.add))
        return outline._replace(switches=tuple(switches))
    return None
