"""The queue, and the maintenance to come. Times are seconds since 1970."""

from dataclasses import dataclass

from tpuplan.model.plan import Unplaced
from tpuplan.results.note import Note


@dataclass(frozen=True)
class Queued:
    entry: Unplaced
    expected_start: int | None = None  # an estimate, if every slice ends at its time limit
    holds: tuple[str, ...] = ()  # the pods in which it holds room, as the first of its line
    today: str | None = None  # why it waits, where held room makes that differ from the plan's

    @property
    def reason(self) -> str:
        return self.today or self.entry.reason


@dataclass(frozen=True)
class MaintenanceStep:
    kind: str  # window; or of a campaign: service of the cubes that are empty, wave or deadline
    name: str  # the parts of its entry
    start: int
    end: int
    parts: tuple[str, ...]
    moves: tuple[str, ...] = ()  # the slices that it is expected to move
    pauses: tuple[str, ...] = ()
    note: str | None = None


@dataclass(frozen=True)
class MaintenanceOutlook:
    ready: tuple[str, ...] = ()  # cubes on which nothing runs, and on which work may begin
    due: tuple[str, ...] = ()  # all the cubes whose work is not over, with those that are ready
    on_time: bool = True
    switches_out: tuple[str, ...] = ()
    timeline: tuple[MaintenanceStep, ...] = ()
    notes: tuple[Note, ...] = ()
    margins: tuple[str, ...] = ()


@dataclass(frozen=True)
class FlakyCube:
    cube: str
    failures: int  # in the last week
    command: str  # that cordons it
