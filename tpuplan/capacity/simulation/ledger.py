"""The books of one run. They grow by one number a job, unless each job is logged."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tpuplan.capacity.simulation.machine import Machine
from tpuplan.results.simulation import JobLog

SPANS = 120


def _no_waits() -> "array[float]":
    return array("d")


@dataclass
class Ledger:
    chips: int
    horizon: float
    log: JobLog | None = None
    now: float = 0
    chip_seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    counts: Counter[str] = field(default_factory=Counter)
    # By a job's chips: each job's whole time in the queue, and the longest single stay.
    waits: "defaultdict[int, array[float]]" = field(default_factory=lambda: defaultdict(_no_waits))
    longest: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    running: list[float] = field(default_factory=list)  # the share of chips, in each span

    def __post_init__(self) -> None:
        self._span_end, self._in_span = self.horizon / SPANS, 0.0

    def advance(self, until: float, machine: Machine, has_queue: bool) -> None:
        """Book the chips that run no job. Each job books its own when it ends."""
        elapsed, booked = until - self.now, self.chip_seconds
        free, failed, stranded = machine.free, machine.failed, machine.stranded
        booked["failed"] += failed * elapsed
        booked["stranded"] += stranded * elapsed
        booked["fragmented" if has_queue else "idle"] += (free - failed - stranded) * elapsed
        while until >= self._span_end:
            self._in_span += (self.chips - free) * (self._span_end - self.now)
            self.running.append(self._in_span * SPANS / (self.chips * self.horizon))
            self.now, self._in_span = self._span_end, 0.0
            self._span_end = self.horizon * ((len(self.running) + 1) / SPANS)
        self._in_span += (self.chips - free) * (until - self.now)
        self.now = until
