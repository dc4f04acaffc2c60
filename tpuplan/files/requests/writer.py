"""Requests for slices that already run, as a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tpuplan.files.writing.atomic import write_file
from tpuplan.model.problem import refusal
from tpuplan.model.request import Request
from tpuplan.reading.encoding import read_bytes
from tpuplan.text import yaml_out

_HEAD = "# Slices that were found running. Rename them, and give them priorities and owners.\n"


def pinned_data(request: Request) -> dict[str, Any]:
    return {
        "name": request.name,
        "shape": str(request.shape),
        "wiring": request.wiring.value,
        "pods": list(request.pods),
        "cubes": list(request.cubes),
        **({"partition": request.partition} if request.partition else {}),
        **({"resource_name": request.resource_name} if request.resource_name else {}),
        **(request.topology.recorded if request.topology else {}),
    }


def pinned_text(requests: Sequence[Request]) -> str:
    data = {"format": "tpuplan/requests/v1", "slices": list(map(pinned_data, requests))}
    return _HEAD + "".join(yaml_out.block(data))


def write_new(path: Path, text: str) -> None:
    """Somebody's requests are never overwritten."""
    if path.is_file() and read_bytes(path).strip() not in (b"", text.encode().strip()):
        raise refusal("unwritable", "this file exists; move it, or name another with --out", path)
    write_file(path, text)
