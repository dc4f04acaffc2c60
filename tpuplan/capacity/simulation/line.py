"""Waiting jobs in order of rank. No step walks the whole line, however long that is."""

from operator import attrgetter

from sortedcontainers import SortedKeyList

from tpuplan.capacity.simulation.job import Job

_RANK = attrgetter("rank")


class WaitingLine:
    def __init__(self) -> None:
        self.length = 0
        self.head: Job | None = None
        self._by_rank = SortedKeyList[Job, int](key=_RANK)
        self._by_time = SortedKeyList[Job, tuple[float, int]](key=attrgetter("needed", "rank"))

    def add(self, job: Job) -> None:
        self._by_rank.add(job)
        self._by_time.add(job)
        self.length, self.head = self.length + 1, self._by_rank[0]

    def remove(self, job: Job) -> None:
        self._by_rank.remove(job)
        self._by_time.remove(job)
        self.length -= 1
        self.head = self._by_rank[0] if self.length else None

    def leading(self, count: int) -> list[Job]:
        return self._by_rank[:count]

    def first_within(self, now: float, end: float) -> Job | None:
        """The first in line that would be done by then."""
        short = self._by_time.bisect_key_right((end - now, 2**127))
        if short**2 <= self.length:  # or else one of them is likely to be near the front
            return min(self._by_time[:short], key=_RANK, default=None)
        return next(job for job in self._by_rank if job.needed <= end - now)
