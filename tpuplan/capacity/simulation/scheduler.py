"""Which waiting job starts. The order, the held room and the victims are those of `allocate`."""

from collections.abc import Callable, Iterator
from math import inf
from operator import attrgetter

from tpuplan.capacity.simulation.job import Job, JobKind
from tpuplan.capacity.simulation.line import WaitingLine
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.model.scenario import Queue, Setup
from tpuplan.placement.greedy.fitting import JobPlaces, Spaces, Trial
from tpuplan.placement.policy import outranks
from tpuplan.placement.queue.reservation import Release, Reservation, aside_from

BACKFILL_DEPTH = 50
_RANK, _END = attrgetter("rank"), attrgetter("ends_at")
_Start = tuple[Job, JobPlaces]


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
        self.running: dict[Job, None] = {}
        self.waiting = 0
        # A line for each kind, so that no step walks the whole queue. Two queues need just one.
        self._lines: dict[JobKind | None, WaitingLine] = {}
        self._is_one_line = policy.queue in (Queue.FIFO, Queue.BACKFILL)
        self._reservations: dict[Job, Reservation] = {}
        self._asides: dict[tuple[Reservation, ...], Spaces] = {}
        self._asides_at = -1  # the machine's releases when they were made
        self._emptied: Spaces | None = None
        self._could_fit: dict[JobKind, bool] = {}
        self._evicted_in_vain: dict[Job, int] = {}  # as of which of the machine's releases
        self._settled_at = -1  # those releases, when last nobody could start

    def enqueue(self, job: Job) -> None:
        key = None if self._is_one_line else job.kind
        if key not in self._lines:
            self._lines[key] = WaitingLine()
        self._lines[key].add(job)
        self.waiting += 1
        if job is self._lines[key].head or job.kind.chips <= self.machine.free:
            self._settled_at = -1

    def queued(self) -> list[Job]:
        return sorted(
            (j for line in self._lines.values() for j in line.leading(line.length)), key=_RANK
        )

    def note_fault(self) -> None:
        """Or a mend."""
        self._reservations, self._emptied, self._could_fit, self._settled_at = {}, None, {}, -1

    def schedule(self, now: float) -> None:
        if self._settled_at == self.machine.releases:
            return
        choose = self._next_in_one_line if self._is_one_line else self._next
        if self._asides_at != self.machine.releases:
            self._asides, self._asides_at = {}, self.machine.releases
        while self.waiting and (found := choose(now)):
            self._admit(*found)
        self._settled_at = self.machine.releases

    def _admit(self, job: Job, places: JobPlaces) -> None:
        key = None if self._is_one_line else job.kind
        self._lines[key].remove(job)
        self.waiting -= 1
        if not self._lines[key].length:
            del self._lines[key]
        self.start(job, places)
        self._asides = {}
        for head, held in list(self._reservations.items()):
            is_in_the_way = job.ends_at > held.start
            if head is job or (
                is_in_the_way and (job.rank < head.rank or not held.outlasts(places))
            ):
                del self._reservations[head]

    def _next(self, now: float) -> _Start | None:
        """The first in the queue that fits beside the room that is held from it."""
        machine, best = self.machine, None
        firsts = sorted((line.head for line in self._lines.values() if line.head), key=_RANK)
        if places := machine.find(firsts[0].kind):
            return firsts[0], places
        heads: list[Job] | None = None
        for first in firsts:
            if best and best[0].rank < first.rank:
                break
            fits = first.kind.chips <= machine.free and machine.find(first.kind)
            if not (fits or self.policy.preempt):
                continue
            heads = list(self._heads(firsts)) if heads is None else heads
            if fits and (found := self._first_to_pass(first, heads, now)):
                best = found if not best or found[0].rank < best[0].rank else best
            if self.policy.preempt and not (best and best[0].rank <= first.rank):
                spaces = Trial(self._spaces_for(first, heads, now), first.kind.pods)
                if self._evicts_for(first, spaces):
                    return first, machine.find_in(first.kind, spaces)
        return best

    def _heads(self, firsts: list[Job]) -> Iterator[Job]:
        pods: set[str] = set()
        for job in () if self.policy.queue is Queue.GREEDY else firsts:
            if job.kind not in self._could_fit:
                self._could_fit[job.kind] = self.machine.fits(job.kind, self._when_empty())
            if self._could_fit[job.kind] and job.kind.ask.pods.isdisjoint(pods):
                pods |= job.kind.ask.pods
                yield job
                if len(pods) == len(self.machine.spaces):
                    return

    def _first_to_pass(self, first: Job, heads: list[Job], now: float) -> _Start | None:
        """Behind the first of a kind, only one that ends sooner can have more room."""
        machine, line = self.machine, self._lines[first.kind]
        starts = (self._reserved(head).start for head in heads if head is not first)
        shorter = (line.first_within(now, start) for start in starts if start < inf)
        for job in sorted({first, *filter(None, shorter)}, key=_RANK):
            spaces = self._spaces_for(job, heads, now)
            places = (
                machine.find(job.kind)
                if spaces is machine.spaces
                else machine.find_in(job.kind, spaces)
            )
            if places:
                return job, places
        return None

    def _spaces_for(self, job: Job, heads: list[Job], now: float) -> Spaces:
        ahead = (self._reserved(head) for head in heads if head.rank < job.rank)
        binding = tuple(held for held in ahead if held.binds(job.priority, now + job.needed))
        if binding and binding not in self._asides:
            self._asides[binding] = aside_from(binding, self.machine.spaces)
        return self._asides[binding] if binding else self.machine.spaces

    def _next_in_one_line(self, now: float) -> _Start | None:
        """The first in line, or with backfill, any of the next few that ends before it starts."""
        machine, (line,) = self.machine, self._lines.values()
        head, *others = line.leading(BACKFILL_DEPTH if self.policy.queue is Queue.BACKFILL else 1)
        if machine.find(head.kind) or (
            self.policy.preempt and self._evicts_for(head, Trial(machine.spaces, head.kind.pods))
        ):
            return head, machine.find(head.kind)
        for job in (job for job in others if job.kind.chips <= machine.free):
            if now + job.needed <= self._reserved(head).start and (
                places := machine.find(job.kind)
            ):
                return job, places
        return None

    def _reserved(self, head: Job) -> Reservation:
        if head not in self._reservations:
            # One that is no longer first has not been told of every start.
            overlapping = [
                job for job in self._reservations if job.kind.ask.pods & head.kind.ask.pods
            ]
            for job in overlapping:
                del self._reservations[job]
            ending = () if self.policy.queue is Queue.PRIORITY else sorted(self.running, key=_END)
            releases = (Release(job.ends_at, job.places) for job in ending if job.ends_at < inf)
            self._reservations[head] = self.machine.reservation(head, releases, self._when_empty())
        return self._reservations[head]

    def _when_empty(self) -> Spaces:
        if self._emptied is None:
            self._emptied = trial = Trial(self.machine.spaces, self.machine.spaces)
            trial.give_back(place for job in self.running for place in job.places)
        return self._emptied

    def _evicts_for(self, first: Job, spaces: Trial) -> bool:
        """Their chips are given back to `spaces` too."""
        if self._evicted_in_vain.get(first) == self.machine.releases:
            return False
        # Of equal victims the first is taken, and the newest has the least to lose.
        lower = [job for job in reversed(self.running) if outranks(first.priority, job.priority)]
        could_fit = self.machine.free + sum(job.kind.chips for job in lower) >= first.kind.chips
        victims = self.machine.victims(first.kind, lower, spaces) if could_fit else []
        for job in victims:
            spaces.give_back(job.places)
            self.evict(job)
        if victims:
            self._evicted_in_vain, self._reservations, self._asides = {}, {}, {}
        else:
            self._evicted_in_vain[first] = self.machine.releases
        return bool(victims)
