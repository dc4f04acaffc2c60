"""One job: what it needs, where it runs, and its clock of restarts, work and checkpoints."""

from collections import defaultdict
from math import ceil, inf

from tpuplan.model.fleet import Fleet
from tpuplan.model.reliability import JobCosts
from tpuplan.model.request import Request
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.greedy.fitting import Ask, JobPlaces
from tpuplan.placement.greedy.victims import Tenant
from tpuplan.placement.inventory.free_counts import need_of
from tpuplan.placement.policy import place_in_line


class JobKind:
    """All that jobs of one shape, wiring and count share, worked out once."""

    def __init__(self, request: Request, fleet: Fleet, costs: JobCosts, interval: float) -> None:
        self.request, self.costs = request, costs
        self.interval = interval  # of work between checkpoints: 0 if free, inf if there are none
        self.chips, self.count = request.chips, request.count
        self.need, self.tolerance = need_of(request), tolerance_of(request)
        self.cubes = self.need.cubes  # of each member: none for a sub-cube slice
        self.ask = Ask(request, fleet)
        self.domains = self.ask.domains
        self.pods = [pod.name for pod in fleet.pods if pod.name in self.ask.pods]


class Job:
    __slots__ = (
        "ends_at",
        "kind",
        "needed",
        "number",
        "overhead",
        "paced_at",
        "places",
        "priority",
        "queued_at",
        "rank",
        "slowed",
        "speed",
        "started_at",
        "starts",
        "waited",
        "work_left",
    )

    def __init__(self, number: int, kind: JobKind, priority: int, work: float, now: float) -> None:
        self.number, self.kind, self.priority = number, kind, priority
        self.rank = place_in_line(priority, number)
        self.work_left, self.queued_at = work, now
        self.places: JobPlaces = ()
        self.starts = 0
        self.started_at = self.waited = 0.0
        self.ends_at = inf
        self.plan_next_start()

    def tenants(self) -> list[Tenant]:
        terms = self, 0, self.priority, self.kind.need.chips
        return [Tenant(place, *terms, place.pod, place.cubes, place.mask) for place in self.places]

    def plan_next_start(self) -> None:
        """`needed` is the time from that start to its end, if nothing interrupts it."""
        costs, interval, saves = self.kind.costs, self.kind.interval, 0
        if interval < self.work_left < inf and interval:
            saves = ceil(self.work_left / interval) - 1
        self.overhead = costs.reconfigure_time + (costs.restart_time if self.starts else 0)
        self.needed = self.overhead + self.work_left + saves * costs.checkpoint_time

    def begin(self, now: float, speed: float) -> None:
        self.started_at = self.paced_at = now
        self.speed, self.slowed, self.ends_at = speed, 0.0, now + self.needed / speed
        self.starts += 1

    def pace(self, now: float, speed: float) -> None:
        """`slowed` is the time that its own clock has lost since it began."""
        self.slowed += (now - self.paced_at) * (1 - self.speed)
        self.paced_at, self.speed = now, speed
        self.ends_at = now + max(0, self.needed - (now - self.started_at - self.slowed)) / speed

    def end(self, now: float, ledger: defaultdict[str, float], *, interrupted: bool) -> None:
        """Book the chip-seconds since it began. An interruption loses what was not saved."""
        chips, interval = self.kind.chips, self.kind.interval
        slowed = self.slowed + (now - self.paced_at) * (1 - self.speed)
        elapsed = now - self.started_at - slowed
        if slowed:
            ledger["lost_work"] += slowed * chips
        restarting = self.overhead if self.overhead < elapsed else elapsed
        useful, checkpointing, unsaved = 0.0, 0.0, elapsed - restarting
        if not interval:
            useful, unsaved = unsaved, 0
        elif interval <= unsaved:
            checkpoint_time = self.kind.costs.checkpoint_time
            cycles, unsaved = divmod(unsaved, interval + checkpoint_time)
            useful, checkpointing = cycles * interval, cycles * checkpoint_time
        if interrupted:
            ledger["lost_work"] += unsaved * chips
            self.work_left = max(0, self.work_left - useful)
            self.plan_next_start()
        elif unsaved > interval:
            useful, checkpointing = useful + interval, checkpointing + unsaved - interval
        else:
            useful += unsaved
        self.ends_at = inf
        ledger["useful"] += useful * chips
        ledger["checkpointing"] += checkpointing * chips
        ledger["restarting"] += restarting * chips
