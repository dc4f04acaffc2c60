"""The jobs of a trace, as columns: it may have millions, and each worker gets a copy."""

from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress
from operator import add
from typing import Any, NamedTuple

from tpuplan.model.request import Request


class JobOrder(NamedTuple):
    arrival: float
    duration: float
    request: Request
    row: int = 0  # in its trace, from 1


@dataclass
class JobOrders:
    """`kinds` index `requests`, which have no priority: Slurm gives nearly each job its own."""

    requests: list[Request] = field(default_factory=list)
    arrivals: "array[float]" = field(default_factory=lambda: array("d"))
    durations: "array[float]" = field(default_factory=lambda: array("d"))
    kinds: "array[int]" = field(default_factory=lambda: array("I"))
    priorities: "array[int]" = field(default_factory=lambda: array("q"))
    rows: "array[int]" = field(default_factory=lambda: array("I"))

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[JobOrder]:
        requests = map(lru_cache(maxsize=2**16)(self._request), self.kinds, self.priorities)
        return map(JobOrder, self.arrivals, self.durations, requests, self.rows)

    @property
    def end(self) -> float:
        """When the last job would end, if none waited."""
        return float(max(map(add, self.arrivals, self.durations)))

    def tally(self) -> Iterator[tuple[Request, int]]:
        """How many jobs make each request, whatever their priorities."""
        return ((self.requests[kind], jobs) for kind, jobs in Counter(self.kinds).items())

    def only(self, is_wanted: Callable[[Request], bool]) -> "JobOrders":
        wanted = [is_wanted(request) for request in self.requests]
        return self._keeping(bytes(map(wanted.__getitem__, self.kinds)))

    def last_of_each(self, keys: "array[int]") -> "JobOrders":
        import numpy as np

        kept = np.zeros(len(self), bool)
        kept[len(self) - 1 - np.unique(np.asarray(keys)[::-1], return_index=True)[1]] = True
        return self if kept.all() else self._keeping(kept.tobytes())

    def _keeping(self, kept: bytes) -> "JobOrders":
        orders = JobOrders(self.requests)
        for mine, theirs in zip(self._columns, orders._columns, strict=True):
            theirs.extend(compress(mine, kept))
        return orders

    def sort(self) -> int:
        """By arrival, and then by row. Returns how many came after a later one."""
        import numpy as np

        arrivals = np.asarray(self.arrivals)
        if late := int(np.count_nonzero(arrivals < np.maximum.accumulate(arrivals))):
            order = arrivals.argsort(kind="stable")
            for column in map(np.asarray, self._columns):  # views, so this changes the arrays
                column[:] = column[order]
        return late

    def start_at_zero(self) -> None:
        import numpy as np

        np.asarray(self.arrivals)[:] -= self.arrivals[0]

    @property
    def _columns(self) -> "tuple[array[Any], ...]":
        return self.arrivals, self.durations, self.kinds, self.priorities, self.rows

    def _request(self, kind: int, priority: int) -> Request:
        return replace(self.requests[kind], priority=priority) if priority else self.requests[kind]
