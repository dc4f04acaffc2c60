"""The books of one run. Their size does not grow with time."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from tpuplan.capacity.simulation.machine import Machine

SPANS = 120


@dataclass
class Waits:
    jobs: int = 0
    total: float = 0
    longest: float = 0


@dataclass
class Ledger:
    chips: int
    horizon: float
    now: float = 0
    chip_seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    counts: Counter[str] = field(default_factory=Counter)
    waits: defaultdict[int, Waits] = field(default_factory=lambda: defaultdict(Waits))
    running: list[float] = field(default_factory=lambda: [0.0] * SPANS)

    def advance(self, until: float, machine: Machine, *, has_queue: bool) -> None:
        """Book the chips that run no job. Each job books its own when it ends."""
        elapsed = until - self.now
        free = self.chips - machine.used - machine.failed - machine.stranded
        self.chip_seconds["failed"] += machine.failed * elapsed
        self.chip_seconds["stranded"] += machine.stranded * elapsed
        self.chip_seconds["fragmented" if has_queue else "idle"] += free * elapsed
        start, end = self.now / self.horizon * SPANS, until / self.horizon * SPANS
        for span in range(int(start), min(SPANS, int(end) + 1)):
            self.running[span] += (
                machine.used / self.chips * (min(end, span + 1) - max(start, span))
            )
        self.now = until

    def waited(self, chips: int, since: float, *, is_first: bool) -> None:
        waits = self.waits[chips]
        waits.jobs += is_first
        waits.total += self.now - since
        waits.longest = max(waits.longest, self.now - since)
