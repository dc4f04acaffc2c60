"""The state's file for each cluster."""

from hashlib import sha256
from pathlib import Path

from tpuplan.files.state.records import cluster_text, read_clusters
from tpuplan.files.writing.atomic import write_file
from tpuplan.files.writing.flushing import sync
from tpuplan.model.applied import ClusterState
from tpuplan.reading.encoding import read_bytes


def read_cluster(folder: Path, context: str, server: str = "") -> ClusterState:
    """By its server, or else by its context: either may be renamed, and UIDs are unique anyway."""
    states = read_clusters(folder)
    found = [s for s in states if s.server == server] or [s for s in states if s.context == context]
    state = found[0] if found else ClusterState(sha256(server.encode()).hexdigest()[:16], "", "")
    state.server, state.context = server or state.server, context
    return state


def save_cluster(folder: Path, state: ClusterState) -> None:
    path, text = folder / "clusters" / f"{state.name}.json", cluster_text(state)
    if not path.exists() or read_bytes(path) != text.encode():
        write_file(path, text)
        sync(path.parent)  # the intent must outlast a crash
