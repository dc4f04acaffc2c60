"""One run: faults, repairs, arrivals and completions, in time order."""

import heapq
from collections.abc import Callable
from functools import partial
from itertools import count
from math import inf

from tpuplan.capacity.goodput.checkpoints import interval_for
from tpuplan.capacity.simulation.demand import orders
from tpuplan.capacity.simulation.faults import Fault, cubes_in_service, faults, host_fault_rate
from tpuplan.capacity.simulation.job import Job
from tpuplan.capacity.simulation.ledger import Ledger
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.capacity.simulation.scheduler import Scheduler
from tpuplan.capacity.simulation.static import StaticMachine
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.model.scenario import FullQueue, JobOrder, Mix, Policy, Scenario
from tpuplan.topology.cube import CUBE_CHIPS

# An overloaded fleet's queue would otherwise grow for ever.
QUEUE_LIMIT_A_POD = 1000


def simulate_once(scenario: Scenario, policy: Policy, seed: str) -> Ledger:
    return _Run(scenario, policy, seed).finish()


def _machine(scenario: Scenario, policy: Policy) -> Machine:
    if policy.switched:
        return Machine(scenario.fleet, policy.spares)
    return StaticMachine(scenario.fleet, fixed_blocks=isinstance(scenario.demand, FullQueue))


class _Run:
    def __init__(self, scenario: Scenario, policy: Policy, seed: str) -> None:
        self.scenario, self.policy = scenario, policy
        self.machine, self.when_empty = _machine(scenario, policy), _machine(scenario, policy)
        self.scheduler = Scheduler(self.machine, policy, self._start, self._evict)
        self.ledger = Ledger(CUBE_CHIPS * len(cubes_in_service(scenario.fleet)), scenario.horizon)
        self.faults, self.orders = faults(scenario, seed), orders(scenario, seed)
        self.events: list[tuple[float, int, Callable[[], None]]] = []
        self.numbers = count()
        self.can_fit: dict[Request, bool] = {}
        self.intervals: dict[int, float] = {}

    def finish(self) -> Ledger:
        ledger, scheduler, events = self.ledger, self.scheduler, self.events
        is_full = isinstance(self.scenario.demand, FullQueue)
        self._await_fault()
        self._await_order()
        while ledger.now < ledger.horizon:
            while events and events[0][0] <= ledger.now:
                heapq.heappop(events)[2]()
            scheduler.schedule(ledger.now)
            self._keep_full()
            until = min(events[0][0], ledger.horizon) if events else ledger.horizon
            ledger.advance(until, self.machine, has_queue=is_full or bool(scheduler.queue))
        for job in scheduler.running.values():
            job.end(ledger.now, ledger.chip_seconds, interrupted=False)
        for job in scheduler.queue:
            self._book_wait(job)
        ledger.counts["circuits_changed"] = self.machine.circuits_changed
        return ledger

    def _at(self, time: float, action: Callable[[], None]) -> None:
        heapq.heappush(self.events, (time, next(self.numbers), action))

    def _await_fault(self) -> None:
        if fault := next(self.faults, None):
            self._at(fault.start, partial(self._fail, fault))

    def _await_order(self) -> None:
        if order := next(self.orders, None):
            self._at(order.arrival, partial(self._arrive, order))

    def _fail(self, fault: Fault) -> None:
        self.ledger.counts["faults"] += 1
        for name in self.machine.fail(fault.part):
            job = self.scheduler.running[name]
            self.ledger.counts["interruptions"] += 1
            if self.machine.repair(name, fault.part):
                job.end(self.ledger.now, self.ledger.chip_seconds, interrupted=True)
                self._begin(job)
            else:
                self._requeue(job)
        self.scheduler.forget_reservation()
        self._at(fault.end, partial(self._mend, fault))
        self._await_fault()

    def _mend(self, fault: Fault) -> None:
        self.machine.mend(fault.part)
        self.scheduler.forget_reservation()

    def _arrive(self, order: JobOrder) -> None:
        request, limit = order.request, QUEUE_LIMIT_A_POD * len(self.machine.spaces)
        if request not in self.can_fit:
            self.can_fit[request] = self.when_empty.find("", request) is not None
        is_overloaded = isinstance(self.scenario.demand, Mix) and len(self.scheduler.queue) >= limit
        self.ledger.counts["jobs_arrived"] += 1
        if self.can_fit[request] and not is_overloaded:
            self.scheduler.enqueue(self._job(request, order.duration))
        else:
            self.ledger.counts["jobs_turned_away"] += 1
        self._await_order()

    def _keep_full(self) -> None:
        demand = self.scenario.demand
        while isinstance(demand, FullQueue) and not self.scheduler.queue:
            job = self._job(demand.request, inf)
            if not (placed := self.machine.find(job.name, job.request)):
                return
            self._start(job, placed)

    def _job(self, request: Request, work: float) -> Job:
        hosts, costs = request.shape.hosts, self.scenario.costs
        if hosts not in self.intervals:
            self.intervals[hosts] = interval_for(hosts * host_fault_rate(self.scenario), costs)
        rewiring = (
            costs.reconfigure_time if self.policy.switched and request.shape.is_whole_cubes else 0
        )
        return Job(
            next(self.numbers),
            request,
            work,
            self.intervals[hosts],
            costs.checkpoint_time,
            costs.restart_time,
            rewiring,
            self.ledger.now,
        )

    def _start(self, job: Job, placed: Slice) -> None:
        self.machine.start(placed)
        self.scheduler.running[job.name] = job
        self._book_wait(job)
        self._begin(job)

    def _book_wait(self, job: Job) -> None:
        # An endless job has no total wait, so each of its waits counts alone.
        is_first = not job.has_run or job.work_left == inf
        self.ledger.waited(job.request.chips, job.queued_at, is_first=is_first)

    def _begin(self, job: Job) -> None:
        job.begin(self.ledger.now)
        if job.ends_at < inf:
            self._at(job.ends_at, partial(self._complete, job, job.ends_at))

    def _complete(self, job: Job, due: float) -> None:
        if job.ends_at == due:  # it has not been interrupted since
            self._stop(job, interrupted=False)
            self.ledger.counts["jobs_completed"] += 1

    def _evict(self, job: Job) -> None:
        self.ledger.counts["preemptions"] += 1
        self._requeue(job)

    def _requeue(self, job: Job) -> None:
        self._stop(job, interrupted=True)
        job.queued_at = self.ledger.now
        self.scheduler.enqueue(job)

    def _stop(self, job: Job, *, interrupted: bool) -> None:
        job.end(self.ledger.now, self.ledger.chip_seconds, interrupted=interrupted)
        self.machine.stop(job.name)
        del self.scheduler.running[job.name]
