"""What `sync` remembered under release 2.0 still holds. Add to the samples; never edit them."""

from pathlib import Path

from tpuplan.files.state.sync_memory import read_memory
from tpuplan.model.sync_memory import Hold, NewFailure, SyncMemory


def test_the_first_format_opens_whole():
    assert read_memory(Path(__file__).parent / "v1-sync-memory") == SyncMemory(
        ("sha256:0123456789abcdef0123456789abcdef",),
        ("host east/c1/h1", "link west/c2/x00+"),
        (
            NewFailure("east", "c1", 1800000060, {"llm": 1024}, waits=False),
            NewFailure("east", "c5", 1800000120.5, {}, waits=True),
        ),
        (Hold(None, 1799999520.5), Hold("east", 1799999520.5)),
        (1799999000,),
    )
