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
    running: list[float] = field(default_factory=lambda: [0.0] * SPANS)

    def advance(self, until: float, machine: Machine, *, has_queue: bool) -> None:
        """Book the chips that run no job. Each job books its own when it ends."""
        elapsed, booked = until - self.now, self.chip_seconds
        used, failed, stranded = machine.used, machine.failed, machine.stranded
        booked["failed"] += failed * elapsed
        booked["stranded"] += stranded * elapsed
        free = self.chips - used - failed - stranded
        booked["fragmented" if has_queue else "idle"] += free * elapsed
        start, end = self.now / self.horizon * SPANS, until / self.horizon * SPANS
        span, share = int(start), used / self.chips
        while span + 1 < end:
            self.running[span] += share * (span + 1 - start)
            start = span = span + 1
        if span < SPANS:
            self.running[span] += share * (end - start)
        self.now = until
