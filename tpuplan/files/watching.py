"""Noticing that the files of a `sync` have changed. It polls, which works on every file system."""

import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from tpuplan.files.requests.sources import files_in

_LEAST_PAUSE, _SHARE_OF_A_CORE = 0.05, 0.004

Stamp = tuple[int, ...]


def stamp_of(path: Path | str) -> Stamp:
    with suppress(OSError):
        found = os.stat(path)  # noqa: PTH116 (there may be thousands, and it is twice as quick)
        return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
    return ()


class FileWatch:
    """It rings once a change has stood for a moment, as an editor may be half way through.

    Folders stand for their requests files, but for those in `state`, which each turn writes.
    """

    def __init__(self, paths: Sequence[Path], state: Path, ring: Callable[[], None]) -> None:
        self.paths, self.state, self.ring = paths, state.absolute(), ring
        self._seen, self._closed = self._stamps(), threading.Event()
        threading.Thread(target=self._run, daemon=True).start()

    def accept(self, paths: Sequence[Path] | None = None) -> None:
        """These files, or all of them, are no news as they are now."""
        self._seen = (
            self._stamps() if paths is None else self._seen | {p: stamp_of(p) for p in paths}
        )

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        pause, before = _LEAST_PAUSE, self._seen
        while not self._closed.wait(pause):
            started, now = time.thread_time(), self._stamps()
            is_changed = now != self._seen
            if is_changed and now == before:
                self._seen = now
                self.ring()
            cost, before = time.thread_time() - started, now
            pause = max(_LEAST_PAUSE, 0 if is_changed else min(cost / _SHARE_OF_A_CORE, 5))

    def _stamps(self) -> dict[Path, Stamp]:
        found: dict[Path, Stamp] = {}
        for root in self.paths:
            inside = (p for p in files_in(root, []) if self.state not in p.absolute().parents)
            found |= {path: stamp_of(path) for path in (inside if root.is_dir() else [root])}
        return found
