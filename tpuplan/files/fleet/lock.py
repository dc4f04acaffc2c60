"""One writer at a time for a fleet file, so that `mark` and `import` lose no edit."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tpuplan.files.writing.atomic import LOCK_SECONDS, work_folder
from tpuplan.model.problem import TpuplanError, refusal


@contextmanager
def fleet_locked(path: Path | None) -> Iterator[None]:
    from filelock import FileLock, Timeout

    with ExitStack() as stack:
        if path and (path.is_file() or not path.exists()):  # a pipe has no earlier content to lose
            real = path.resolve()
            try:
                lock = work_folder(real.parent) / "fleet.lock"
                stack.enter_context(FileLock(lock, timeout=LOCK_SECONDS))
            except Timeout:
                message = "another tpuplan is editing this file; wait for it to end"
                raise refusal("busy", message, path) from None
            except (OSError, TpuplanError):
                # In a folder that cannot be written, a run that changes nothing needs no lock.
                if os.access(real.parent, os.W_OK):
                    raise
        yield
