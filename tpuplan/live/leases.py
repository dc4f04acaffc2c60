"""Which run may change which pod, while one process has several under way."""

import threading
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from tpuplan.model.fleet import Pod


class Leases:
    """The newest lease on a pod holds. An older one ends the change that it is making."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.holders: dict[str, Lease] = {}
        self.busy: set[str] = set()  # the pods that are being changed
        self.news = 0  # how often a watched cluster has changed

    def grant(self, pods: Collection[str]) -> "Lease":
        with self.changed:
            lease = Lease(self, frozenset(pods))
            self.holders |= dict.fromkeys(pods, lease)
            self.changed.notify_all()
        return lease

    def nudge(self) -> None:
        with self.changed:
            self.news += 1
            self.changed.notify_all()


class Lease:
    """With no arguments, that of a run which has the process to itself."""

    def __init__(self, leases: Leases | None = None, pods: frozenset[str] = frozenset()) -> None:
        self.is_shared, self._leases, self.pods = leases is not None, leases or Leases(), pods
        self.stop, self._news = threading.Event(), self._leases.news
        self.is_ended = False  # before its time

    def is_lost(self, pod: str) -> bool:
        return self._leases.holders.get(pod, self) is not self

    def end(self) -> None:
        """The calls under way are finished, and no other is made."""
        self.is_ended = True
        self.stop.set()
        self._leases.nudge()

    def wait_for_others(self) -> None:
        """The state is true only once an older run has ended its change."""
        with self._leases.changed:
            self._leases.changed.wait_for(lambda: self._leases.busy.isdisjoint(self.pods))

    @contextmanager
    def changing(self, pods: Collection[Pod]) -> Iterator[bool]:
        """It gives whether they may still be changed."""
        leases, names = self._leases, {pod.name for pod in pods}
        with leases.changed:
            names = set() if any(map(self.is_lost, names)) else names
            leases.busy |= names
        try:
            yield bool(names)
        finally:
            with leases.changed:
                leases.busy -= names
                leases.changed.notify_all()

    def pause(self, pod: str, seconds: float, *, until_news: bool = False) -> bool:
        """It gives whether the wait for this pod should be given up."""
        leases, deadline = self._leases, time.monotonic() + seconds

        def is_over() -> bool:
            return self.stop.is_set() or self.is_lost(pod)

        with leases.changed:
            leases.changed.wait_for(
                lambda: is_over() or (until_news and leases.news != self._news),
                deadline - time.monotonic(),
            )
            self._news = leases.news if until_news else self._news
        return is_over()
