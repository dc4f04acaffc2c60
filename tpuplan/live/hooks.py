"""Running --before-stop or --on-ready: side by side, and each within a time limit."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Collection, Hashable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress

from tpuplan.text.units import duration_text

# A shell command, or a function of a slice and its pod that says what went wrong, if anything.
# The function for --on-ready also gets the cause, and the path of the list of hosts.
Hook = str | Callable[..., str | None] | None

DEFAULT_HOOK_TIMEOUT = 600.0
_SECONDS_FOR_THE_DEAD = 20  # such a job has nothing to save, and its repair is waiting
_MOST_AT_ONCE = 64
_POLL_SECONDS = 0.02
_SECONDS_TO_END = 2


class Hooks:
    """With `linger`, a run waits no longer than that, and leaves what is unfinished to the next.

    `ended` is called with the pod of such a one, when it ends.
    """

    def __init__(
        self,
        hook: Hook,
        timeout: float = DEFAULT_HOOK_TIMEOUT,
        *,
        linger: float | None = None,
        ended: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.hook, self.timeout, self.linger, self.ended = hook, timeout, linger, ended
        self._runs: dict[Hashable, Future[str | None]] = {}
        self._ends: dict[Hashable, float] = {}
        self._pods: dict[Hashable, str] = {}
        self._lock = threading.RLock()
        self._places = threading.Semaphore(_MOST_AT_ONCE)
        self._closed = threading.Event()

    def run(
        self,
        key: Hashable,
        name: str,
        pod: str,
        *,
        is_down: bool = False,
        more: Mapping[str, str] | None = None,
    ) -> Future[str | None]:
        """Started once for each key, with `more` in its environment. It gives what went wrong."""
        with self._lock:
            if key not in self._runs:
                self._runs[key], self._pods[key] = Future(), pod
                limit = min(self.timeout, _SECONDS_FOR_THE_DEAD) if is_down else self.timeout
                facts = {"TPUPLAN_SLICE": name, "TPUPLAN_POD": pod, **(more or {})}
                if self.hook:
                    threading.Thread(
                        target=self._watch, args=(key, facts, limit), daemon=True
                    ).start()
                else:
                    self._finish(key, None)
            return self._runs[key]

    def forget(
        self, pods: Collection[str], *, wanted: Collection[Hashable], failed: Collection[Hashable]
    ) -> None:
        """At the end of a run on these pods. A failure is tried again, and so is a checkpoint that
        grew old."""
        since = time.monotonic() - self.timeout - (self.linger or 0)
        with self._lock:
            for key, future in list(self._runs.items()):
                is_spent = self._pods[key] in pods and (key not in wanted or key in failed)
                if future.done() and (is_spent or self._ends[key] < since):
                    del self._runs[key], self._ends[key], self._pods[key]

    def close(self) -> None:
        """Ends the commands that are still running."""
        self._closed.set()
        wait(list(self._runs.values()), _SECONDS_TO_END + 1)

    def _watch(self, key: Hashable, facts: dict[str, str], limit: float) -> None:
        started = time.monotonic()
        with self._places:
            try:
                self._finish(key, self._call(facts, limit))
            except Exception as error:
                self._finish(key, str(error) or type(error).__name__)
        if self.linger is not None and time.monotonic() - started >= 0.9 * self.linger:
            self.ended(facts["TPUPLAN_POD"])

    def _finish(self, key: Hashable, fault: str | None) -> None:
        self._ends[key] = time.monotonic()
        self._runs[key].set_result(fault)

    def _call(self, facts: dict[str, str], limit: float) -> str | None:
        if self._closed.is_set():
            return "it was interrupted"
        if not isinstance(self.hook, str):
            called = Future[str | None]()
            threading.Thread(
                target=self._function, args=(called, *facts.values()), daemon=True
            ).start()
            return self._within(limit, called.done) or called.result()
        # A name is users' text, so it goes in the environment and never into the command. The
        # output goes to stderr, so that stdout stays one JSON document.
        with subprocess.Popen(
            self.hook,
            shell=True,
            env=os.environ | facts,
            stdin=subprocess.DEVNULL,
            stdout=2,
            start_new_session=True,
        ) as process:
            if fault := self._within(limit, lambda: process.poll() is not None):
                _end(process)
        return fault or (f"exit code {process.returncode}" if process.returncode else None)

    def _function(self, called: Future[str | None], *facts: str) -> None:
        assert callable(self.hook)
        try:
            called.set_result(self.hook(*facts))
        except Exception as error:
            called.set_exception(error)

    def _within(self, limit: float, is_done: Callable[[], bool]) -> str | None:
        deadline, pause = time.monotonic() + limit, _POLL_SECONDS / 64
        while not is_done():
            if time.monotonic() >= deadline:
                return f"it was ended after {duration_text(limit)}, the --hook-timeout"
            if self._closed.wait(pause := min(2 * pause, _POLL_SECONDS)):
                return "it was interrupted"
        return None


def _end(process: "subprocess.Popen[bytes]") -> None:
    """With all that the shell has started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_END)
        os.killpg(process.pid, signal.SIGKILL)
