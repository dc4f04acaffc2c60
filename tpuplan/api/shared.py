"""What the turns and runs of one `sync` keep between them."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from tpuplan.files.paths import PathText
from tpuplan.files.plan.chain import Chain
from tpuplan.files.state.store import StateStore
from tpuplan.live.leases import Lease
from tpuplan.model.circuit import Changes
from tpuplan.model.plan import Plan

if TYPE_CHECKING:
    from tpuplan.live.cluster.reading import Clusters
    from tpuplan.live.workloads.telling import Teller


class Kept:
    """With `ring`, clusters are watched, and it is called with the context of one that changes."""

    def __init__(
        self, folder: PathText, state: PathText | None, ring: Callable[[str], None] | None = None
    ) -> None:
        self.folder, self.state = Path(folder), StateStore(folder, state).path
        self.chain, self.ring = Chain(self.folder), ring
        self._holders, self._lock, self._counting = 0, ExitStack(), threading.Lock()

    @cached_property
    def clusters(self) -> "Clusters":
        from tpuplan.live.cluster.reading import Clusters  # its library is slow to load

        return Clusters(self.ring)

    @cached_property
    def teller(self) -> "Teller":
        from tpuplan.live.workloads.telling import Teller

        return Teller()

    def close(self, *, but: frozenset[str] = frozenset()) -> None:
        if "clusters" in vars(self):
            self.clusters.close(but=but)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The state's lock, which is held for as long as any run needs it."""
        with self._counting:
            if not self._holders:
                self._lock.enter_context(StateStore(None, self.state).locked())
            self._holders += 1
        try:
            yield
        finally:
            with self._counting:
                self._holders -= 1
                if not self._holders:
                    self._lock.close()


@dataclass(frozen=True)
class SharedRun:
    """One `apply` of a `sync`."""

    proved: tuple[Plan, Changes | None]
    chain: Chain
    locked: Callable[[], AbstractContextManager[None]]
    clusters: Callable[[], "Clusters"]
    lease: Lease
    later: Callable[[], list[Plan]] = list  # plans of its own, which leave this run's pods alike
