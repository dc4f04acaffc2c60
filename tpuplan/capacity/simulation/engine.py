"""One run: faults, repairs, arrivals and completions, in time order."""

from collections.abc import Callable
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count, islice
from math import inf
from typing import Any

from tpuplan.capacity.goodput.checkpoints import interval_for
from tpuplan.capacity.goodput.job import interruption_rate
from tpuplan.capacity.simulation.demand import orders
from tpuplan.capacity.simulation.faults import Fault, faults
from tpuplan.capacity.simulation.job import Job, JobKind
from tpuplan.capacity.simulation.ledger import SPANS, Ledger
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.capacity.simulation.scheduler import Scheduler
from tpuplan.capacity.simulation.static import StaticMachine
from tpuplan.model.job_orders import JobOrder
from tpuplan.model.request import Request
from tpuplan.model.scenario import FullQueue, JobTrace, Mix, Scenario, Setup
from tpuplan.placement.greedy.fitting import JobPlaces
from tpuplan.results.simulation import JobLog

# An overloaded fleet's queue would otherwise grow for ever.
QUEUE_LIMIT_A_POD = 1000


def simulate_once(scenario: Scenario, policy: Setup, seed: str, log_jobs: bool = False) -> Ledger:
    return _SimulationRun(scenario, policy, seed, JobLog() if log_jobs else None).finish()


def _machine(scenario: Scenario, policy: Setup) -> Machine:
    if policy.switched:
        return Machine(scenario.fleet, policy.spares)
    return StaticMachine(scenario.fleet, fixed_blocks=isinstance(scenario.demand, FullQueue))


class _SimulationRun:
    def __init__(self, scenario: Scenario, policy: Setup, seed: str, log: JobLog | None) -> None:
        self.scenario, self.policy, self.log = scenario, policy, log
        self.machine, self.when_empty = _machine(scenario, policy), _machine(scenario, policy)
        self.scheduler = Scheduler(self.machine, policy, self._start, self._evict)
        self.ledger = Ledger(self.machine.chips, scenario.length / SPANS, log)
        self.faults, self.orders = faults(scenario, seed), orders(scenario, seed)
        self.events: list[tuple[float, int, Callable[[Any], None], object]] = []
        self.event_numbers, self.job_numbers = count(), count()
        self.kinds: dict[object, JobKind | None] = {}
        is_mix = isinstance(scenario.demand, Mix)
        self.queue_limit = QUEUE_LIMIT_A_POD * len(scenario.fleet.pods) if is_mix else inf

    def finish(self) -> Ledger:
        ledger, scheduler, events = self.ledger, self.scheduler, self.events
        demand, horizon = self.scenario.demand, self.scenario.horizon
        last = (
            len(demand.orders) if isinstance(demand, JobTrace) and not self.scenario.days else inf
        )
        endless = demand.request if isinstance(demand, FullQueue) else None
        self._await_fault()
        self._await_order()
        while (now := ledger.now) < horizon:
            while events and events[0][0] <= now:
                _, _, action, subject = heappop(events)
                action(subject)
            scheduler.schedule(now)
            if endless:
                self._keep_full(endless)
            if (
                not (scheduler.running or scheduler.waiting)
                and now
                and ledger.counts["jobs_arrived"] >= last
            ):
                break
            until = events[0][0] if events and events[0][0] < horizon else horizon
            ledger.advance(until, self.machine, scheduler.waiting > 0 or endless is not None)
        self._close_books()
        return ledger

    def _close_books(self) -> None:
        ledger, running, queue = self.ledger, self.scheduler.running, self.scheduler.queued()
        for job in [job for job in running if job.ends_at <= ledger.now]:
            self._complete(job)
        for job in running:
            job.end(ledger.now, ledger.chip_seconds, interrupted=False)
            self._retire(job)
        for job in queue:
            self._book_wait(job)
            self._retire(job)
        ledger.counts["circuits_changed"] = self.machine.circuits_changed
        if not isinstance(demand := self.scenario.demand, FullQueue):
            ledger.counts["jobs_unfinished"] = len(running) + len(queue)
        if self.log and isinstance(demand, JobTrace):
            for order in islice(demand.orders, ledger.counts["jobs_arrived"], None):
                self.log.add(order)

    def _at(self, time: float, action: Callable[[Any], None], subject: object) -> None:
        heappush(self.events, (time, next(self.event_numbers), action, subject))

    def _await_fault(self) -> None:
        if fault := next(self.faults, None):
            self._at(fault.start, self._fail, fault)

    def _await_order(self) -> None:
        if order := next(self.orders, None):
            self._at(order.arrival, self._arrive, order)

    def _fail(self, fault: Fault) -> None:
        self.ledger.counts["faults"] += 1
        for job in self.machine.fail(fault.part):
            self.ledger.counts["interruptions"] += 1
            if self.machine.repair(job, fault.part):
                job.end(self.ledger.now, self.ledger.chip_seconds, interrupted=True)
                self._begin(job)
            else:
                self._requeue(job)
        self._note(fault)
        self._at(fault.end, self._mend, fault)
        self._await_fault()

    def _mend(self, fault: Fault) -> None:
        self.machine.mend(fault.part)
        self._note(fault)

    def _note(self, fault: Fault) -> None:
        self.scheduler.note_fault()
        for job in self.machine.tenants[fault.part.pod] if fault.part.kind == "switch" else ():
            if (speed := self.machine.speed(job)) != job.speed:
                job.pace(self.ledger.now, speed)
                self._await_end(job)

    def _arrive(self, order: JobOrder) -> None:
        self.ledger.counts["jobs_arrived"] += 1
        number = self._enrol(order)
        if self.scheduler.waiting < self.queue_limit and (kind := self._kind(order.request)):
            job = Job(number, kind, order.request.priority, order.duration, self.ledger.now)
            self.scheduler.enqueue(job)
        else:
            self.ledger.counts["jobs_turned_away"] += 1
        self._await_order()

    def _keep_full(self, request: Request) -> None:
        kind, now = self._kind(request), self.ledger.now
        while kind and not self.scheduler.waiting and (places := self.machine.find(kind)):
            self._start(Job(self._enrol(JobOrder(now, inf, request)), kind, 0, inf, now), places)

    def _enrol(self, order: JobOrder) -> int:
        """A job's number, which is also its place in the log."""
        if self.log:
            self.log.add(order)
        return next(self.job_numbers)

    def _kind(self, request: Request) -> JobKind | None:
        """None for a job that not even the empty fleet can hold."""
        where = request.generation, request.pods, request.zone, request.reservation
        key = request.shape, request.wiring, request.count, request.resilient, where
        if key not in self.kinds:
            scenario, costs = self.scenario, self.scenario.reliability.costs
            if not (self.policy.switched and request.shape.is_whole_cubes):
                costs = replace(costs, reconfigure_time=0)
            resilient = request.resilient and scenario.resilient
            how = {"resilient": resilient, "switched": self.policy.switched}
            rate = request.count * interruption_rate(
                request.shape.chips, scenario.reliability, **how
            )
            request = replace(request, name="job", priority=0, resilient=resilient)
            kind = JobKind(request, scenario.fleet, costs, interval_for(rate, costs))
            self.kinds[key] = kind if self.when_empty.fits(kind, self.when_empty.spaces) else None
        return self.kinds[key]

    def _start(self, job: Job, places: JobPlaces) -> None:
        self.machine.start(job, places)
        self.scheduler.running[job] = None
        if self.log and not job.starts:
            self.log.starts[job.number] = self.ledger.now
        self._book_wait(job)
        self._begin(job)

    def _book_wait(self, job: Job) -> None:
        wait, chips = self.ledger.now - job.queued_at, job.kind.chips
        job.waited += wait
        if wait > self.ledger.longest[chips]:
            self.ledger.longest[chips] = wait
        if job.work_left == inf:  # it has no total, so each of its waits counts alone
            self.ledger.waits[chips].append(wait)

    def _retire(self, job: Job) -> None:
        if job.work_left < inf:
            self.ledger.waits[job.kind.chips].append(job.waited)
        if self.log and job.starts:
            self.log.waits[job.number], self.log.restarts[job.number] = job.waited, job.starts - 1

    def _begin(self, job: Job) -> None:
        job.begin(self.ledger.now, self.machine.speed(job))
        self._await_end(job)

    def _await_end(self, job: Job) -> None:
        if job.ends_at < inf:
            self._at(job.ends_at, self._complete, job)

    def _complete(self, job: Job) -> None:
        if job.ends_at <= self.ledger.now:  # or else it was interrupted, and ends later
            self._stop(job, interrupted=False)
            self._retire(job)
            self.ledger.counts["jobs_completed"] += 1
            if self.log:
                self.log.ends[job.number] = self.ledger.now

    def _evict(self, job: Job) -> None:
        self.ledger.counts["preemptions"] += 1
        self._requeue(job)

    def _requeue(self, job: Job) -> None:
        self._stop(job, interrupted=True)
        job.queued_at = self.ledger.now
        self.scheduler.enqueue(job)

    def _stop(self, job: Job, *, interrupted: bool) -> None:
        job.end(self.ledger.now, self.ledger.chip_seconds, interrupted=interrupted)
        self.machine.stop(job)
        del self.scheduler.running[job]
