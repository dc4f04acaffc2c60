"""The state's files for --on-ready: the starts that are owed, and each slice's hosts."""

import json
from collections.abc import Sequence
from pathlib import Path

from tpuplan.files.writing.atomic import write_file
from tpuplan.files.writing.flushing import sync
from tpuplan.model.problem import refusal
from tpuplan.reading.encoding import name_on_disk

STARTS = "starts.json"
_FORMAT = "tpuplan/starts/v1"


def read_starts(folder: Path) -> dict[str, str] | None:
    """By slice, a mark of the start that is owed. None if the hook was never used here."""
    try:
        data = json.loads((folder / STARTS).read_bytes())
        if data["format"] != _FORMAT:
            raise ValueError(data["format"])
        return {name: str(mark) for name, mark in data["owed"].items()}
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        message = (
            "this part of the state is damaged, or of a newer tpuplan; restore it. If you delete "
            "it, --on-ready forgets the slices that it had yet to start"
        )
        raise refusal("damaged-state", message, folder / STARTS) from None


def save_starts(folder: Path, owed: dict[str, str]) -> None:
    write_file(
        folder / STARTS, json.dumps({"format": _FORMAT, "owed": owed}, sort_keys=True) + "\n"
    )
    sync(folder)


def write_hosts(folder: Path, name: str, hosts: Sequence[str]) -> Path:
    path = (folder / "hosts" / name_on_disk(f"{name}.txt")).absolute()
    write_file(path, "".join(f"{host}\n" for host in hosts))
    return path
