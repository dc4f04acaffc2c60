"""Waiting jobs in order of rank. Every step takes logarithmic time, however long the line."""

from bisect import bisect_right
from math import inf
from typing import Any

from tpuplan.capacity.simulation.job import Job

FANOUT = 256


class _Node:
    """Of a B-tree. For each child, a job or a node: its lowest rank, and its shortest job."""

    __slots__ = ("children", "is_leaf", "ranks", "times")

    def __init__(self, *, is_leaf: bool) -> None:
        self.is_leaf = is_leaf
        self.children: list[Any] = []
        self.ranks: list[int] = []
        self.times: list[float] = []

    def add(self, job: Job) -> None:
        at = bisect_right(self.ranks, job.rank)
        if self.is_leaf:
            self.insert(at, job, job.rank, job.needed)
            return
        at = at - 1 if at else 0
        child = self.children[at]
        child.add(job)
        self.ranks[at] = child.ranks[0]
        if len(child.children) > FANOUT:
            self.split(at)
        elif job.needed < self.times[at]:
            self.times[at] = job.needed

    def remove(self, job: Job) -> None:
        at = bisect_right(self.ranks, job.rank) - 1
        child = self.children[at]
        if not self.is_leaf:
            child.remove(job)
        if self.is_leaf or not child.children:
            del self.children[at], self.ranks[at], self.times[at]
            return
        if job.needed == self.times[at]:
            self.times[at] = min(child.times)
        if len(child.children) < FANOUT // 4 and at + 1 < len(self.children):
            self.merge(at)

    def merge(self, at: int) -> None:
        """Join a thin child to the next, so that the front of the line is in few pieces."""
        left, right = self.children[at], self.children.pop(at + 1)
        left.children += right.children
        left.ranks += right.ranks
        left.times += right.times
        del self.ranks[at + 1]
        self.times[at] = min(self.times[at], self.times.pop(at + 1))
        if len(left.children) > FANOUT:
            self.split(at)

    def insert(self, at: int, child: "Job | _Node", rank: int, time: float) -> None:
        self.children.insert(at, child)
        self.ranks.insert(at, rank)
        self.times.insert(at, time)

    def split(self, at: int) -> None:
        left = self.children[at]
        half = len(left.children) // 2
        right = _Node(is_leaf=left.is_leaf)
        right.children, left.children = left.children[half:], left.children[:half]
        right.ranks, left.ranks = left.ranks[half:], left.ranks[:half]
        right.times, left.times = left.times[half:], left.times[:half]
        self.times[at] = min(left.times)
        self.insert(at + 1, right, right.ranks[0], min(right.times))

    def leading(self, count: int) -> list[Job]:
        if self.is_leaf:
            return self.children[:count]
        jobs: list[Job] = []
        for child in self.children:
            jobs += child.leading(count - len(jobs))
            if len(jobs) == count:
                break
        return jobs


class Line:
    def __init__(self) -> None:
        self.length = 0
        self.head: Job | None = None
        self._root = _Node(is_leaf=True)

    def add(self, job: Job) -> None:
        self.length += 1
        if self.head is None or job.rank < self.head.rank:
            self.head = job
        root = self._root
        root.add(job)
        if len(root.children) > FANOUT:
            self._root = _Node(is_leaf=False)
            self._root.insert(0, root, root.ranks[0], inf)
            self._root.split(0)

    def remove(self, job: Job) -> None:
        self.length -= 1
        self._root.remove(job)
        if not self._root.is_leaf and len(self._root.children) < 2:
            self._root = self._root.children[0] if self.length else _Node(is_leaf=True)
        if job is self.head:
            self.head = self._root.leading(1)[0] if self.length else None

    def leading(self, count: int) -> list[Job]:
        return self._root.leading(count)

    def first_within(self, time: float) -> Job | None:
        """The first in line that needs no longer than this."""
        found: Any = self._root
        if not self.length or min(found.times) > time:
            return None
        while isinstance(found, _Node):
            found = found.children[next(i for i, t in enumerate(found.times) if t <= time)]
        job: Job = found
        return job
