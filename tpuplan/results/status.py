"""What a fleet can still do."""

from dataclasses import dataclass, field
from typing import Any

from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Failure, Part, State
from tpuplan.model.plan import Slice, Unplaced
from tpuplan.results.advice import Advice, WaysOut
from tpuplan.results.timing import FlakyCube, MaintenanceOutlook, Queued
from tpuplan.results.usage import BlockedDrain, PodUsage
from tpuplan.topology.shape import Shape


@dataclass(frozen=True)
class Stranded:
    """Working, idle chips that no torus can use."""

    chips: int
    why: str


@dataclass(frozen=True)
class BestRepair:
    parts: tuple[str, ...]
    chips: int
    effect: str


@dataclass(frozen=True)
class Status:
    pods: tuple[PodUsage, ...]
    slices: tuple[Slice, ...]
    largest: tuple[Shape, str] | None  # the largest slice that fits now, and its pod
    fits: dict[Shape, int]
    stranded: tuple[Stranded, ...]
    without_spare: tuple[str, ...]
    needs_repair: dict[str, str]
    best_repair: BestRepair | None
    waiting: tuple[Unplaced, ...]
    blocked_drains: tuple[BlockedDrain, ...]
    pending_drains: tuple[str, ...]  # cubes that the next `allocate` would empty
    not_applied: tuple[str, ...] = ()  # pods whose live systems are not known to match the plan
    at_risk: dict[str, str] = field(default_factory=dict)
    sync: dict[str, Any] | None = None  # as sync.json has it
    time: int = 0  # in seconds since 1970
    queue: tuple[Queued, ...] = ()
    maintenance: MaintenanceOutlook = field(default_factory=MaintenanceOutlook)
    due_now: tuple[str, ...] = ()  # what the next `allocate` does because of the time
    finished: tuple[Unplaced, ...] = ()
    flaky: tuple[FlakyCube, ...] = ()
    ways_out: WaysOut = field(default_factory=WaysOut)
    commands: Commands = field(default_factory=Commands)

    @property
    def advice(self) -> tuple[Advice, ...]:
        return self.ways_out.advice


@dataclass(frozen=True)
class Effect:
    """What pulling a part would do to one slice."""

    name: str
    effect: str  # degraded, restarts, stops, or none if it is broken already
    detail: str
    owner: str | None = None


@dataclass(frozen=True)
class PartStatus:
    part: Part
    address: str
    host: str | None  # the name of a host
    state: State | None  # of its cube
    failures: tuple[Failure, ...]  # that are listed for it, or for what it is a part of
    slices: tuple[Effect, ...]
    unknown: str | None = None  # why it cannot be told what else uses it
    maintenance: str | None = None  # in words, if it is out for that

    @property
    def safe_to_remove(self) -> bool | None:
        """None when it is not known."""
        return False if self.slices else None if self.unknown else True


@dataclass(frozen=True)
class SliceDetail:
    slice: Slice
    hosts: tuple[tuple[str, tuple[str, ...]], ...]  # by cube; none where positions are unknown
    faults: tuple[str, ...]
    needs_repair: bool
    resource_name: str | None = None  # in a managed pod
    reported: str | None = None  # its state there, at the last import
    at_risk: bool = False
    workload: dict[str, dict[str, str]] = field(default_factory=dict)  # what one needs to run on it


@dataclass(frozen=True)
class SliceStatus:
    slices: tuple[SliceDetail, ...]  # a lone slice, or a gang's members
    waiting: Unplaced | None
    not_applied: tuple[str, ...] = ()
    queued: Queued | None = None
    finished: Unplaced | None = None
    time: int = 0
    ways_out: WaysOut = field(default_factory=WaysOut)
    commands: Commands = field(default_factory=Commands)
