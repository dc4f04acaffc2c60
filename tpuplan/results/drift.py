"""What switches really hold, and how that differs from a plan."""

from dataclasses import dataclass
from enum import StrEnum

from tpuplan.model.circuit import SwitchChange, SwitchKey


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
