"""What the pods of one run share: connections, workers, the clock, and the word to stop."""

import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from tpuplan.integrations.driver import CallFailed, Driver
from tpuplan.integrations.drivers import make_driver
from tpuplan.integrations.restconf import CALL_SECONDS, MOST_CONNECTIONS, Connections
from tpuplan.model.fleet import Pod
from tpuplan.model.live_table import LiveTable

Item = TypeVar("Item")
Result = TypeVar("Result")

DEFAULT_TIMEOUT = 60.0
TRIES = 3
FIRST_PAUSE = 0.1


class Session:
    def __init__(self, timeout: float = DEFAULT_TIMEOUT, *, is_unattended: bool = False) -> None:
        self.timeout, self.is_unattended, self.now = timeout, is_unattended, time.time()
        self.stop = threading.Event()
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

    def read(self, driver: Driver) -> LiveTable:
        """With a few retries."""
        for attempt in range(TRIES - 1):
            try:
                return driver.read()
            except CallFailed as error:
                if error.is_final or self.stop.wait(FIRST_PAUSE * 4**attempt):
                    raise
        return driver.read()
