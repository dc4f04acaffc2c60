"""One job's clock: restarts, work and checkpoints."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil, inf

from tpuplan.model.request import Request


@dataclass(eq=False)
class Job:
    number: int
    request: Request
    work_left: float
    interval: float  # of work between checkpoints: 0 if they are free, inf if there are none
    checkpoint_time: float
    restart_time: float
    rewiring_time: float
    queued_at: float
    started_at: float = 0
    overhead: float = 0
    ends_at: float = inf
    has_run: bool = False

    def __post_init__(self) -> None:
        self.name = str(self.number)

    @property
    def rank(self) -> tuple[int, int]:
        return -self.request.priority, self.number

    @property
    def next_overhead(self) -> float:
        return self.rewiring_time + self.has_run * self.restart_time

    def time_needed(self) -> float:
        """From its next start to its end, if nothing interrupts it."""
        saves = 0
        if self.work_left < inf and 0 < self.interval < inf:
            saves = max(0, ceil(self.work_left / self.interval) - 1)
        return self.next_overhead + self.work_left + saves * self.checkpoint_time

    def begin(self, now: float) -> None:
        self.started_at, self.overhead = now, self.next_overhead
        self.ends_at = now + self.time_needed()
        self.has_run = True

    def end(self, now: float, ledger: defaultdict[str, float], *, interrupted: bool) -> None:
        """Book the chip-seconds since it began. An interruption loses what was not saved."""
        elapsed = now - self.started_at
        restarting = min(elapsed, self.overhead)
        useful, checkpointing, unsaved = 0.0, 0.0, elapsed - restarting
        if not self.interval:
            useful, unsaved = unsaved, 0
        elif self.interval < inf:
            cycles, unsaved = divmod(unsaved, self.interval + self.checkpoint_time)
            useful, checkpointing = cycles * self.interval, cycles * self.checkpoint_time
        if not interrupted:
            useful += min(unsaved, self.interval)
            checkpointing, unsaved = checkpointing + max(0, unsaved - self.interval), 0
        self.work_left = max(0, self.work_left - useful)
        self.ends_at = inf
        chips = self.request.shape.chips
        ledger["useful"] += useful * chips
        ledger["checkpointing"] += checkpointing * chips
        ledger["lost_work"] += unsaved * chips
        ledger["restarting"] += restarting * chips
