"""Getting what was written onto the disk, for one file or for thousands."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

_THREADS = 16


def sync(path: Path | str) -> None:
    if os.name == "posix" or Path(path).is_file():  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def sync_all(paths: Sequence[str]) -> None:
    """A file system serves requests that wait together with one flush."""
    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(lambda first: list(map(sync, paths[first::_THREADS])), range(_THREADS)))
