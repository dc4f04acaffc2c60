"""What the pods of one run share: connections, workers, the clock, and the word to stop."""

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from tenacity import (
    Retrying,
    retry_if_exception,
    stop_after_attempt,
    stop_when_event_set,
    wait_exponential,
)

from tpuplan.integrations.driver import CallFailed, Driver
from tpuplan.integrations.drivers import make_driver
from tpuplan.integrations.restconf import CALL_SECONDS, MOST_CONNECTIONS, Connections
from tpuplan.live.leases import Lease
from tpuplan.model.fleet import Pod

Item = TypeVar("Item")
Result = TypeVar("Result")

DEFAULT_TIMEOUT = 60.0
TRIES = 3
FIRST_PAUSE = 0.1


class Session:
    def __init__(
        self,
        timeout: float = DEFAULT_TIMEOUT,
        *,
        is_unattended: bool = False,
        lease: Lease | None = None,
    ) -> None:
        self.timeout, self.is_unattended, self.now = timeout, is_unattended, time.time()
        self.lease = lease or Lease()
        self.stop = self.lease.stop
        self._connections = Connections(min(CALL_SECONDS, max(timeout, 1)))
        self._workers = ThreadPoolExecutor(MOST_CONNECTIONS)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop.set()
        self._workers.shutdown(cancel_futures=True)
        self._connections.close()

    def drivers(self, pod: Pod) -> dict[str, Driver]:
        """By switch. Nothing is connected to until a driver is used."""
        control, ports = pod.control, pod.generation.ports
        assert control is not None
        return {
            switch: make_driver(control.driver, self._connections.endpoint(control, url), ports)
            for switch, url in control.urls
        }

    def side_by_side(self, work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        return list(self._workers.map(work, items))

    def retrying(self, read: Callable[[], Result]) -> Result:
        """A read is tried a few times, unless that cannot help or the run is to stop."""
        retrying = Retrying(
            retry=retry_if_exception(
                lambda error: isinstance(error, CallFailed) and not error.is_final
            ),
            stop=stop_after_attempt(TRIES) | stop_when_event_set(self.stop),
            wait=wait_exponential(multiplier=FIRST_PAUSE, exp_base=4),
            reraise=True,
        )
        return retrying(read)
