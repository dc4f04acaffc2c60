"""Which waiting job starts: by priority, then in order of arrival."""

from bisect import insort
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from math import inf

from tpuplan.capacity.simulation.job import Job
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.model.plan import Slice
from tpuplan.model.scenario import Policy

BACKFILL_DEPTH = 50


class Scheduler:
    def __init__(
        self,
        machine: Machine,
        policy: Policy,
        start: Callable[[Job, Slice], None],
        evict: Callable[[Job], None],
    ) -> None:
        self.machine = machine
        self.policy = policy
        self.start = start
        self.evict = evict
        self.queue: list[Job] = []
        self.running: dict[str, Job] = {}
        self._reservation: tuple[Job, float] | None = None

    def enqueue(self, job: Job) -> None:
        insort(self.queue, job, key=lambda waiting: waiting.rank)

    def forget_reservation(self) -> None:
        self._reservation = None

    def schedule(self, now: float) -> None:
        while self.queue:
            head = self.queue[0]
            if not (
                placed := self.machine.find(head.name, head.request) or self._by_eviction(head)
            ):
                break
            self.queue.remove(head)
            self.start(head, placed)
        if self.policy.backfill and len(self.queue) > 1:
            self._backfill(now)

    def _backfill(self, now: float) -> None:
        """Start later jobs that will be done before the first in line could start anyway."""
        window = self._earliest_start(self.queue[0]) - now
        no_room = set()
        for job in [job for job in self.queue[1:BACKFILL_DEPTH] if job.work_left <= window]:
            if job.request.shape in no_room or job.time_needed() > window:
                continue
            if placed := self.machine.find(job.name, job.request):
                self.queue.remove(job)
                self.start(job, placed)
            elif job.request.generation is None:
                no_room.add(job.request.shape)

    def _earliest_start(self, head: Job) -> float:
        if self._reservation is None or self._reservation[0] is not head:
            ending = sorted(self.running.values(), key=lambda job: job.ends_at)
            with self._lifting(head, ending) as lifted:
                self._reservation = head, lifted[-1][0].ends_at if lifted else inf
        return self._reservation[1]

    def _by_eviction(self, head: Job) -> Slice | None:
        """Evict the lowest priorities, the smallest first, and spare those not in the way."""
        if not self.policy.preempt:
            return None
        lower = [
            job for job in self.running.values() if job.request.priority < head.request.priority
        ]
        lower.sort(key=lambda job: (job.request.priority, job.request.chips, -job.number))
        victims = []
        with self._lifting(head, lower) as lifted:
            for job, placed in reversed(lifted):
                self.machine.occupancy.add(placed)
                if not self.machine.find(head.name, head.request):
                    self.machine.occupancy.remove(job.name)
                    victims.append(job)
        for job in victims:
            self.evict(job)
        return self.machine.find(head.name, head.request) if victims else None

    @contextmanager
    def _lifting(self, head: Job, jobs: Iterable[Job]) -> Iterator[list[tuple[Job, Slice]]]:
        """For a trial, take jobs off until the head fits. Gives those, or none if it never does."""
        occupancy, lifted, fits = self.machine.occupancy, [], False
        for job in jobs:
            lifted.append((job, occupancy.remove(job.name)))
            if fits := self.machine.find(head.name, head.request) is not None:
                break
        yield lifted if fits else []
        for job, placed in lifted:
            if job.name not in occupancy.slices:
                occupancy.add(placed)
