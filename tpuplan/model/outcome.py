"""What may be asked of an allocation, and what it answers."""

from dataclasses import dataclass

from tpuplan.model.circuit import SwitchChange
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.usage import PodUsage

DEFAULT_EFFORT = 5.0


@dataclass(frozen=True, kw_only=True)
class Options:
    """What an allocation may do beyond repairing running slices and filling free space."""

    effort: float = DEFAULT_EFFORT
    fresh: bool = False
    prune: bool = False
    release: tuple[str, ...] = ()
    heal: tuple[str, ...] = ()
    preempt: bool = False
    max_moves: int = 0


@dataclass(frozen=True)
class Restart:
    name: str
    cause: str


@dataclass(frozen=True)
class Note:
    """Something that an operator should know, with a stable code."""

    code: str
    message: str
    slice: str | None = None


@dataclass(frozen=True)
class Allocation:
    """A proved plan, and the way to it from the plan before."""

    plan: Plan
    fleet: Fleet
    previous: Plan | None
    changes: tuple[SwitchChange, ...]
    restarts: tuple[Restart, ...]
    released: tuple[str, ...]
    notes: tuple[Note, ...]
    usage: tuple[PodUsage, ...]
    changed: bool
