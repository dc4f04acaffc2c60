"""The books of one run. They grow by one number a job, unless each job is logged."""

from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import numpy as np

from tpuplan.capacity.simulation.machine import Machine
from tpuplan.results.simulation import JobLog

SPANS = 120


def _no_waits() -> "array[float]":
    return array("d")


@dataclass
class Ledger:
    chips: int
    span: float
    log: JobLog | None = None
    now: float = 0
    chip_seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    counts: Counter[str] = field(default_factory=Counter)
    # By a job's chips: each job's whole time in the queue, and the longest single stay.
    waits: "defaultdict[int, array[float]]" = field(default_factory=lambda: defaultdict(_no_waits))
    longest: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))
    # The chip-seconds in running jobs: so far, and by each multiple of `span`.
    busy: float = 0
    marks: list[float] = field(default_factory=lambda: [0.0])

    @property
    def running(self) -> list[float]:
        """The share of chips, in equal spans of the run."""
        times = [*(at * self.span for at in range(len(self.marks))), self.now]
        edges = np.interp(np.linspace(0, self.now, SPANS + 1), times, [*self.marks, self.busy])
        return [float(busy) for busy in np.diff(edges) * SPANS / (self.chips * self.now)]

    def advance(self, until: float, machine: Machine, has_queue: bool) -> None:
        """Book the chips that run no job. Each job books its own when it ends."""
        elapsed, booked = until - self.now, self.chip_seconds
        free, failed, stranded = machine.free, machine.failed, machine.stranded
        booked["failed"] += failed * elapsed
        booked["stranded"] += stranded * elapsed
        booked["fragmented" if has_queue else "idle"] += (free - failed - stranded) * elapsed
        while until >= (mark := len(self.marks) * self.span):
            self.marks.append(self.busy + (self.chips - free) * (mark - self.now))
            if len(self.marks) > 8 * SPANS:  # it has run far longer than was expected
                self.marks, self.span = self.marks[::2], 2 * self.span
        self.busy += (self.chips - free) * elapsed
        self.now = until
