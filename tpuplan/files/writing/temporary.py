"""Files that are written aside and then renamed, and those that a killed run left.

A writer holds a lock on its file, which the system frees when it dies. A process id would not do:
containers that share a folder do not share their ids.
"""

import os
import re
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_NAME = re.compile(r"\.tpuplan-(?:(?P<locked>[0-9a-f]{32})|[0-9]+-[0-9]+)\.tmp")
# Where there is no lock to ask, as in the files that 1.1 left, only age can tell.
_ABANDONED_SECONDS = 3600


@contextmanager
def temporary_file(folder: Path) -> Iterator[Path]:
    """An empty file, which is removed at the end unless it was renamed."""
    while True:
        path = folder / f".tpuplan-{os.urandom(16).hex()}.tmp"
        try:
            with path.open("xb") as holder:
                try:
                    _lock(holder.fileno(), is_writer=True)
                except OSError:
                    holder.close()  # Windows cannot rename an open file
                if path.exists():  # another run may have cleared it before it was locked
                    yield path
                    return
        finally:
            with suppress(OSError):
                path.unlink()


def clear_abandoned(folder: Path) -> None:
    """What cannot be removed now is left for a later run."""
    with suppress(OSError):
        for name in os.listdir(folder):  # noqa: PTH208 (a path for each would cost more)
            if found := _NAME.fullmatch(name):
                with suppress(OSError):
                    _clear(folder / name, may_be_locked=bool(found["locked"]))


def _clear(path: Path, *, may_be_locked: bool) -> None:
    status = path.lstat()
    if not stat.S_ISREG(status.st_mode):
        return
    if may_be_locked:
        try:
            with path.open("rb") as probe:
                _lock(probe.fileno(), is_writer=False)
                path.unlink()
                return
        except BlockingIOError:
            return
        except OSError:
            pass
    if time.time() - status.st_mtime > _ABANDONED_SECONDS:
        path.unlink()


def _lock(descriptor: int, *, is_writer: bool) -> None:
    if sys.platform == "win32":
        raise OSError("this system has no flock")
    import fcntl

    fcntl.flock(descriptor, fcntl.LOCK_EX if is_writer else fcntl.LOCK_SH | fcntl.LOCK_NB)
