"""What switches really hold, and how that differs from a plan."""

from dataclasses import dataclass, field
from enum import StrEnum

from tpuplan.model.circuit import SwitchChange

Pair = tuple[int, int]  # a north port and a south port
SwitchKey = tuple[str, str]  # a pod and a switch


@dataclass(frozen=True)
class LiveTable:
    pairs: frozenset[Pair]
    untuned: dict[Pair, str] = field(default_factory=dict)  # the state of each that has no light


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

    @property
    def ok(self) -> bool:
        return not self.findings and not self.unknown


@dataclass(frozen=True)
class Export:
    files: dict[str, str]  # by path inside the folder
    notes: tuple[str, ...] = ()
