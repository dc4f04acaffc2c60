"""What switches really hold, and how that differs from a plan."""

from dataclasses import dataclass, field
from enum import StrEnum

from tpuplan.model.circuit import SwitchChange, SwitchKey
from tpuplan.model.live_table import LiveTable
from tpuplan.model.problem import Problem
from tpuplan.results.applied import ResourceReport


class Flaw(StrEnum):
    MISSING = "missing"
    STALE = "stale"  # not wanted, and on ports that nothing wants
    CONFLICTING = "conflicting"  # not wanted, and on a port that a wanted circuit needs
    UNTUNED = "untuned"


@dataclass(frozen=True)
class Finding:
    pod: str
    switch: str
    kind: Flaw
    north: int
    south: int
    slices: tuple[str, ...]  # that it harms
    state: str | None = None


@dataclass(frozen=True)
class Drift:
    findings: tuple[Finding, ...]
    changes: tuple[SwitchChange, ...]
    compared: int
    unknown: tuple[SwitchKey, ...]
    failed: tuple[SwitchKey, ...]
    unplaceable: tuple[tuple[SwitchKey, str], ...] = ()  # keys in a status, on unknown ports
    problems: tuple[Problem, ...] = ()  # why a switch is unknown
    digest: str | None = None  # of the plan
    resources: tuple[ResourceReport, ...] = ()  # Slices that are not as planned, and active
    clusters: int = 0
    unread_clusters: int = 0

    @property
    def ok(self) -> bool:
        on_switches = self.findings or self.unknown or self.unplaceable
        return not (on_switches or self.resources or self.unread_clusters)


@dataclass
class ReadBack:
    """What the switches hold. One that has no table here is unknown."""

    tables: dict[SwitchKey, LiveTable] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
