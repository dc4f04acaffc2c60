"""A copy of a fleet file that reaches an emulator, and nothing real."""

import re
from pathlib import Path

from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.writing.atomic import write_file
from tpuplan.model.problem import refusal
from tpuplan.reading.encoding import read_bytes

_HEAD = "# A copy for rehearsal, written by `tpuplan emulate`. It reaches only the emulator."
_EMULATOR = re.compile(rb'"http://127\.0\.0\.1:[0-9]+/\{pod\}/\{switch\}"')


def write_rehearsal_fleet(fleet: Path, copy: Path, url: str, driver: str | None) -> None:
    if copy.is_file() and (copy.samefile(fleet) or not _is_rehearsal(read_bytes(copy))):
        message = "this file exists, and is no rehearsal's copy; name another with --write-fleet"
        raise refusal("unwritable", message, copy)
    editor = FleetEditor(fleet, must_exist=True)
    for spec, node in editor.pods:
        name = driver or str(spec.control.driver if spec.control else "sonic")
        editor.file.set(node, "control", None if spec.managed else {"driver": name, "url": url})
    editor.file.set(editor.file.root, "rehearsal", True)
    editor.is_edited = True
    text, _ = editor.result(fleet)
    write_file(copy, text if editor.file.is_json else _HEAD + editor.line_end + text)


def _is_rehearsal(saved: bytes) -> bool:
    """JSON has no comments, so there the emulator's own form of URL is the sign."""
    if saved.lstrip().startswith(b"{"):
        return bool(_EMULATOR.search(saved))
    return not saved.strip() or saved.startswith(_HEAD.encode())
