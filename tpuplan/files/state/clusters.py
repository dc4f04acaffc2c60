"""The state's file for each cluster."""

import json
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from tpuplan.files.reading.encoding import read_bytes
from tpuplan.files.writing.atomic import write_file
from tpuplan.files.writing.flushing import sync
from tpuplan.model.applied import Anchor, ClusterState, Lineage, SliceRecord
from tpuplan.model.problem import refusal

_FORMAT = "tpuplan/state/v1"


def read_cluster(folder: Path, context: str, server: str = "") -> ClusterState:
    """By its server, or else by its context: either may be renamed, and UIDs are unique anyway."""
    states = list(map(_read, sorted((folder / "clusters").glob("*.json"))))
    found = [s for s in states if s.server == server] or [s for s in states if s.context == context]
    state = found[0] if found else ClusterState(sha256(server.encode()).hexdigest()[:16], "", "")
    state.server, state.context = server or state.server, context
    return state


def save_cluster(folder: Path, state: ClusterState) -> None:
    path = folder / "clusters" / f"{state.name}.json"
    data = {key: value for key, value in asdict(state).items() if key != "name"}
    text = json.dumps({"format": _FORMAT} | data) + "\n"
    if not path.exists() or read_bytes(path) != text.encode():
        write_file(path, text)
        sync(path.parent)  # the intent must outlast a crash


def _read(path: Path) -> ClusterState:
    try:
        data = json.loads(read_bytes(path))
        if data["format"] != _FORMAT:
            raise ValueError(data["format"])
        lineage = Lineage(**data["lineage"])
        lineage.anchor = Anchor(*lineage.anchor) if lineage.anchor else None
        slices = {name: SliceRecord(**record) for name, record in data["slices"].items()}
        settled = dict(data["settled"])
        return ClusterState(path.stem, data["server"], data["context"], slices, lineage, settled)
    except (ValueError, KeyError, TypeError, AttributeError):
        message = (
            "this part of the state is damaged, or of a newer tpuplan; restore it. If you delete "
            "it, Slices that differ from the plan need --take-over"
        )
        raise refusal("damaged-state", message, path) from None
