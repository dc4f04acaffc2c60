"""What may be asked of an allocation."""

from dataclasses import dataclass, field
from numbers import Integral, Real

from tpuplan.model.problem import refusal
from tpuplan.model.workload_claims import WorkloadClaims
from tpuplan.text.times import Moment

DEFAULT_EFFORT = 5.0
MOST_EFFORT = 1e6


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
    salvage: bool = True
    no_restarts: bool = False
    queue: bool = False
    replace: tuple[str, ...] = ()
    max_stops: int | None = None
    force: bool = False
    strict: bool = False
    finish: tuple[str, ...] = ()
    now: Moment | None = None  # the wall clock's, if it is not given
    trusts_clock: bool = True  # if not, nothing is ended or paused by the time
    spared: frozenset[str] = frozenset()  # slices that stop for no drain, maintenance or room
    frozen: frozenset[str] = frozenset()  # pods whose slices are not even repaired
    workloads: WorkloadClaims = field(default_factory=WorkloadClaims)

    def __post_init__(self) -> None:
        if not isinstance(self.effort, Real) or not 0 <= self.effort <= MOST_EFFORT:
            raise refusal("usage", f"effort takes a number from 0 to {MOST_EFFORT:,.0f}")
        for name, count in ("max_moves", self.max_moves), ("max_stops", self.max_stops or 0):
            if not isinstance(count, Integral) or count < 0:
                raise refusal("usage", f"{name} takes a whole number, from 0 up")
