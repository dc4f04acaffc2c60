"""Which waiting job starts: by priority, then in order of arrival."""

from collections.abc import Callable
from math import inf

from tpuplan.capacity.simulation.job import Job, JobKind, JobPlaces
from tpuplan.capacity.simulation.line import WaitingLine
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.capacity.simulation.reservation import Reservation
from tpuplan.model.scenario import Queue, Setup
from tpuplan.placement.policy import outranks

BACKFILL_DEPTH = 50


class Scheduler:
    def __init__(
        self,
        machine: Machine,
        policy: Setup,
        start: Callable[[Job, JobPlaces], None],
        evict: Callable[[Job], None],
    ) -> None:
        self.machine, self.policy = machine, policy
        self.start, self.evict = start, evict
        self.queue = WaitingLine()
        self.running: dict[Job, None] = {}
        self._is_easy = policy.queue is Queue.EASY
        self._may_pass = policy.queue is not Queue.FIFO
        self._by_kind: dict[JobKind, WaitingLine] = {}  # so that EASY need not walk the whole queue
        self._reservation: Reservation | None = None
        self._evicted_in_vain: tuple[Job, int] | None = None
        self._settled_at = -1  # the machine's releases, when last nobody could start
        self._beyond_depth = inf  # the rank from which jobs were then too far back to pass

    def enqueue(self, job: Job) -> None:
        self.queue.add(job)
        if job is self.queue.head or self.queue.length == 2 or self._might_pass(job):
            self._settled_at = -1  # in the first two cases, there is a new reservation to make
        if self._is_easy:
            if job.kind not in self._by_kind:
                self._by_kind[job.kind] = WaitingLine()
            self._by_kind[job.kind].add(job)

    def _might_pass(self, job: Job) -> bool:
        return job.rank < self._beyond_depth and job.kind.chips <= self.machine.free

    def forget_reservation(self) -> None:
        self._reservation, self._settled_at = None, -1

    def schedule(self, now: float) -> None:
        if self._settled_at == self.machine.releases:
            return
        self._settled_at = self.machine.releases
        while head := self.queue.head:
            places = self.machine.find(head.kind)
            if not places and self.policy.preempt:
                places = self._by_eviction(head)
            if not places:
                break
            self._admit(head, places)
            if self._is_easy:  # a higher priority may have taken what was reserved
                self.forget_reservation()
        if head and self._may_pass and self.queue.length > 1:
            if self._is_easy:
                self._backfill_easy(head, now)
            else:
                self._backfill_short(head, now)

    def _admit(self, job: Job, places: JobPlaces) -> None:
        self.queue.remove(job)
        if self._is_easy:
            self._by_kind[job.kind].remove(job)
            if not self._by_kind[job.kind].length:
                del self._by_kind[job.kind]
        self.start(job, places)

    def _reserved(self, head: Job) -> Reservation:
        if self._reservation is None or self._reservation.head is not head:
            self._reservation = Reservation(head, self.running, self.machine)
        return self._reservation

    def _backfill_short(self, head: Job, now: float) -> None:
        """Start any of the next few jobs that will be done before the first could start."""
        machine, window = self.machine, self._reserved(head).time - now
        leading = self.queue.leading(BACKFILL_DEPTH)
        self._beyond_depth = leading[-1].rank if len(leading) == BACKFILL_DEPTH else inf
        free = machine.free
        for job in [job for job in leading if job.needed <= window and job.kind.chips <= free]:
            if job.kind not in machine.no_room and (places := machine.find(job.kind)):
                self._admit(job, places)
                if self._beyond_depth < inf:
                    self._settled_at = -1  # others have come within the depth

    def _backfill_easy(self, head: Job, now: float) -> None:
        """Start, in order, every job that does not delay the first."""
        while passing := self._next_to_pass(head, now):
            self._admit(*passing)
            self._reserved(head).note_start(passing[0])

    def _next_to_pass(self, head: Job, now: float) -> tuple[Job, JobPlaces] | None:
        best: tuple[Job, JobPlaces] | None = None
        free, no_room = self.machine.free, self.machine.no_room
        for kind, line in self._by_kind.items():
            if kind.chips > free or kind in no_room:
                continue
            job = line.head
            if job is None or (best and best[0].rank < job.rank):
                continue
            reservation = self._reserved(head)
            window = reservation.time - now
            places = reservation.harmless_places(kind) if job.needed > window else ()
            if not places:
                job = line.first_within(window)
                if job is None or (best and best[0].rank < job.rank):
                    continue
                places = self.machine.find(kind)
            if places:
                best = job, places
        return best

    def _by_eviction(self, head: Job) -> JobPlaces:
        if self._evicted_in_vain == (head, self.machine.releases):
            return ()
        # Of equal victims the first is taken, and the newest has the least to lose.
        lower = [job for job in reversed(self.running) if outranks(head.priority, job.priority)]
        could_fit = self.machine.free + sum(job.kind.chips for job in lower) >= head.kind.chips
        victims = self.machine.victims(head.kind, lower) if could_fit else []
        for job in victims:
            self.evict(job)
        if not victims:
            self._evicted_in_vain = head, self.machine.releases
        return self.machine.find(head.kind)
