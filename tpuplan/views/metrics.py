"""The turns of `sync`, as Prometheus metrics."""

from collections import Counter as Tally
from collections.abc import Iterator, Mapping
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from tpuplan.model.history import EventKind
from tpuplan.model.plan import SliceState
from tpuplan.results.allocation import Allocation
from tpuplan.results.turn import Turn
from tpuplan.results.usage import PodUsage, Use
from tpuplan.text.units import DAY, HOUR, MINUTE
from tpuplan.views.changes import must_restart

_WAITS = 1, 10, MINUTE, 10 * MINUTE, HOUR, 4 * HOUR, 12 * HOUR, DAY, 3 * DAY, 7 * DAY
_STOP_CAUSES = "evicted", "moved", "paused", "released", "replaced"
_RESTART_CAUSES = "repaired", "restored", "resumed", "moved", "failed", "interrupted"
_STATE_OF = {
    Use.FREE: "free",
    Use.PARTLY_USED: "free",
    Use.DEGRADED: "free",
    Use.SPARE: "spare",
    Use.FAILED: "stranded",
    Use.MAINTENANCE: "maintenance",
}
_CHIP_STATES = "used", "failed", "closed", *dict.fromkeys(_STATE_OF.values())


class Metrics(Collector):
    """A slice's name is never a label, as users choose those without end."""

    def __init__(self, last_success: float) -> None:
        self.registry = registry = CollectorRegistry()
        self._last_success, self._gauges = last_success, list[Metric]()
        self._allocation: Allocation | None = None
        self._waiting: dict[str, float] = {}  # since when, as far as this process has seen
        self._restarting: set[str] = set()
        self._stops = Counter("tpuplan_stops", "Slices stopped.", ["cause"], registry=registry)
        self._restarts = Counter(
            "tpuplan_restarts", "Slices restarted.", ["cause"], registry=registry
        )
        self._turns = Histogram(
            "tpuplan_turn_seconds", "The time to plan a turn.", registry=registry
        )
        self._waits = Histogram(
            "tpuplan_wait_seconds",
            "The wait of each request that started.",
            buckets=_WAITS,
            registry=registry,
        )
        for counter, causes in (self._stops, _STOP_CAUSES), (self._restarts, _RESTART_CAUSES):
            for cause in causes:  # or the first of each would show no increase
                counter.labels(cause)
        ProcessCollector(registry=registry)
        registry.register(self)

    def collect(self) -> list[Metric]:
        return self._gauges

    def observe(self, turn: Turn, now: float) -> None:
        if turn.seconds is not None:
            self._turns.observe(turn.seconds)
            if turn.allocation and not turn.applied.dry_run:
                self._count(turn.allocation, now)
        self._restarts.labels("interrupted").inc(len(turn.news.interrupted))
        self._allocation = turn.allocation or self._allocation
        self._last_success = now if turn.is_in_sync else self._last_success
        blockers = Tally((problem.code, problem.severity) for problem in turn.blockers)
        self._gauges = [
            _gauge("last_turn_timestamp_seconds", "When the last turn ended.", now),
            _gauge(
                "last_success_timestamp_seconds", "When it was last in sync.", self._last_success
            ),
            _gauge("in_sync", "Whether the last turn was in sync.", turn.is_in_sync),
            _gauges("blockers", "What holds up the last turn.", ["code", "severity"], blockers),
            *(self._of_the_plan(self._allocation) if self._allocation else ()),
        ]

    def _count(self, allocation: Allocation, now: float) -> None:
        kinds = {event.slice: event.event.value for event in allocation.events}
        for stop in allocation.stops:
            self._stops.labels(kinds.get(stop.name, "moved")).inc()
        # A Slice that has failed in place is a restart on every turn, until it is made again.
        restarting = {restart.name for restart in must_restart(allocation)}
        for name in restarting - (self._restarting - kinds.keys()):
            self._restarts.labels(kinds.get(name, "failed")).inc()
        self._restarting = restarting
        placed = (e.slice for e in allocation.events if e.event is EventKind.PLACED)
        for name in {name.partition("/")[0] for name in placed}:
            self._waits.observe(now - self._waiting.get(name, now))
        self._waiting = {u.name: self._waiting.get(u.name, now) for u in allocation.plan.waiting}

    def _of_the_plan(self, allocation: Allocation) -> Iterator[Metric]:
        plan = allocation.plan
        chips = {(pod.name, s): n for pod in allocation.usage for s, n in _chips(pod).items()}
        states = Tally(placed.state for placed in plan.slices)
        asked = sum(entry.request.chips for entry in plan.waiting if entry.request)
        yield _gauges("chips", "Chips by state.", ["tpu_pod", "state"], chips)
        yield _gauges(
            "slices", "Slices by state.", ["state"], {(s.value,): states[s] for s in SliceState}
        )
        yield _gauge("queue_requests", "The requests that wait.", len(plan.waiting))
        yield _gauge("queue_chips", "The chips that they ask for.", asked)
        if self._waiting:
            since = min(self._waiting.values())
            yield _gauge("queue_oldest_timestamp_seconds", "When the longest wait began.", since)


def _chips(pod: PodUsage) -> dict[str, int]:
    found = dict.fromkeys(_CHIP_STATES, 0)
    for cube in pod.cubes:
        found["used"] += cube.used_chips
        found["failed"] += cube.dead_chips
        found[_STATE_OF.get(cube.use, "closed")] += cube.idle_chips
    return found


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"tpuplan_{name}", meaning, value)


def _gauges(name: str, meaning: str, labels: list[str], values: Mapping[Any, int]) -> Metric:
    family = GaugeMetricFamily(f"tpuplan_{name}", meaning, labels=labels)
    for key, value in values.items():
        family.add_metric(key, value)
    return family
