"""Getting what was written onto the disk, for one file or for thousands."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_MANY_FILES = 200
_THREADS = 16
# Elsewhere, as under FUSE, `syncfs` may return with the files still in a cache.
_FLUSHED_WHOLE = ("ext4", "xfs")
_REPORTS_ERRORS_SINCE = (5, 8)  # of Linux


def sync(path: Path | str) -> None:
    if os.name == "posix" or Path(path).is_file():  # Windows cannot open a folder
        descriptor = os.open(path, os.O_RDONLY if os.name == "posix" else os.O_RDWR)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def flushed_together(folder: Path) -> Iterator[list[str]]:
    """Gives a list for the files and folders that are written here, and flushes them at the end."""
    paths: list[str] = []
    # `syncfs` reports the errors since its descriptor was opened, so that comes before any write.
    descriptor = os.open(folder, os.O_RDONLY) if sys.platform == "linux" else None
    try:
        yield paths
        if len(paths) < _MANY_FILES:
            _sync_each(paths)
        elif descriptor is None or not _sync_file_system(descriptor):
            _sync_in_threads(paths)
    finally:
        if descriptor is not None:
            os.close(descriptor)


def _sync_each(paths: list[str]) -> None:
    for path in paths:
        sync(path)


def _sync_in_threads(paths: list[str]) -> None:
    """A file system serves requests that wait together with one flush."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(_THREADS) as pool:
        list(pool.map(_sync_each, [paths[start::_THREADS] for start in range(_THREADS)]))


def _sync_file_system(descriptor: int) -> bool:
    """Whether all is flushed. An error may be another program's, so each file is then asked."""
    with suppress(OSError, ImportError, AttributeError):
        import ctypes

        release = tuple(map(int, re.findall("[0-9]+", os.uname().release)[:2]))
        if release >= _REPORTS_ERRORS_SINCE and _file_system(descriptor) in _FLUSHED_WHOLE:
            return bool(ctypes.CDLL(None).syncfs(descriptor) == 0)
    return False


def _file_system(descriptor: int) -> str | None:
    device = os.fstat(descriptor).st_dev
    mount = rf"(?m)^\d+ \d+ {os.major(device)}:{os.minor(device)} .* - (\S+) "
    found = re.search(mount, Path("/proc/self/mountinfo").read_text("utf-8", "replace"))
    return found[1] if found else None
