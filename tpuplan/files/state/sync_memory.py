"""The state's file for what `sync` remembers: its brake, and its stops of the last hour."""

import json
from dataclasses import asdict, fields
from functools import cache
from pathlib import Path

from pydantic import TypeAdapter

from tpuplan.files.writing.atomic import write_file
from tpuplan.model.problem import refusal
from tpuplan.model.sync_memory import SyncMemory

MEMORY = "memory.json"
_FORMAT = "tpuplan/sync-memory/v1"
_KEYS = {"format", *(field.name for field in fields(SyncMemory))} - {"clock", "endings"}


def read_memory(folder: Path) -> SyncMemory:
    path = folder / MEMORY
    try:
        data = json.loads(path.read_bytes())
        if data["format"] != _FORMAT or not data.keys() >= _KEYS:
            raise ValueError(data["format"])
        return _reader().validate_json(json.dumps(data, allow_nan=False), strict=True)
    except (FileNotFoundError, NotADirectoryError):
        return SyncMemory()
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        message = (
            "this part of the state is damaged, or of a newer tpuplan; restore it. If you delete "
            "it, `sync` forgets its recent stops, and the failures that it has already repaired"
        )
        raise refusal("damaged-state", message, path) from None


def save_memory(folder: Path, memory: SyncMemory) -> None:
    data = {key: value for key, value in asdict(memory).items() if value is not None}
    write_file(folder / MEMORY, json.dumps({"format": _FORMAT} | data) + "\n")


@cache
def _reader() -> TypeAdapter[SyncMemory]:
    return TypeAdapter(SyncMemory)
