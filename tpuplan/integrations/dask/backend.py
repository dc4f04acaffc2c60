"""A joblib backend for a Dask client. joblib's own waits for ever on a task that Dask loses."""

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from threading import Event, Thread
from typing import Any

from joblib.parallel import ParallelBackendBase


class DaskBackend(ParallelBackendBase):  # type: ignore[misc]
    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self.client = client
        self._pending: dict[Future[Any], Any] = {}  # Dask drops a task whose future nobody holds
        self._closed = Event()
        Thread(target=self._watch, daemon=True).start()

    def close(self) -> None:
        self._closed.set()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, n_jobs)  # with one, joblib would keep the work here

    def submit(self, func: Callable[[], Any], callback: Any = None) -> Future[Any]:
        outcome: Future[Any] = Future()
        outcome.add_done_callback(callback)
        task = self._pending[outcome] = self.client.submit(func, pure=False)
        task.add_done_callback(lambda done: self._settle(outcome, done.result))
        return outcome

    apply_async = submit  # its name before joblib 1.5

    def retrieve_result_callback(self, outcome: Future[Any]) -> Any:
        return outcome.result()

    def _settle(self, outcome: Future[Any], result: Callable[[], Any]) -> None:
        with suppress(InvalidStateError):  # the watcher and the task may both report
            try:
                value = result()
            except BaseException as error:
                outcome.set_exception(error)
            else:
                outcome.set_result(value)
        self._pending.pop(outcome, None)

    def _watch(self) -> None:
        while not self._closed.wait(0.2):
            for outcome in list(self._pending) if self.client.status != "running" else ():
                self._settle(outcome, _raise_lost)


def _raise_lost() -> None:
    raise ConnectionError("the scheduler closed the connection")
