"""What was decided about each slice and claim, and why. Events and notes are read from it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import NamedTuple

from tpuplan.model.history import EventKind
from tpuplan.model.plan import Slice, SolverReport
from tpuplan.placement.claims import Claim
from tpuplan.placement.inventory.occupancy import Occupancy


class Reason(Enum):
    """Why a slice was touched: its event, and the flag that a protected slice would refuse."""

    ADOPTION = "adoption", EventKind.ADOPTED
    FAILURE = "failure", EventKind.BROKEN
    SALVAGE = "salvage", EventKind.BROKEN
    REPAIR = "repair", EventKind.REPAIRED
    DRAIN = "drain", EventKind.MOVED
    RECABLING = "recabling", EventKind.MOVED
    MAKING_ROOM = "making room", EventKind.MOVED
    PREEMPTION = "preemption", EventKind.EVICTED
    WITHDRAWAL = "withdrawal", EventKind.RELEASED  # of a request that only waited
    MAINTENANCE = "maintenance", EventKind.MOVED
    PAUSE = "pause", EventKind.PAUSED
    RESUMPTION = "resumption", EventKind.RESUMED
    COMPLETION = "completion", EventKind.FINISHED
    HEAL = "heal", EventKind.MOVED, "--heal"
    REPLACEMENT = "replacement", EventKind.REPLACED, "--replace"
    RELEASE = "release", EventKind.RELEASED, "--release"
    PRUNING = "pruning", EventKind.RELEASED, "--prune"
    FRESH_START = "fresh start", EventKind.MOVED, "--fresh"
    ROLLBACK = "rollback", EventKind.MOVED, "rollback"
    ROLLBACK_OF_FORM = "rollback of form", EventKind.REPLACED, "rollback"

    def __init__(self, _: str, event: EventKind, flag: str | None = None) -> None:
        self.event, self.flag = event, flag


class Decision(NamedTuple):
    name: str  # of the slice
    reason: Reason
    cause: str
    heir: str | None = None  # the request that it makes room for
    slice: Slice | None = None  # as it was adopted, or as it was evicted
    spares_taken: int = 0  # by a slice that no failure had stopped


class Hindrance(Enum):
    ROOM = auto()
    PINS = auto()
    BROKEN = auto()  # it cannot leave until it is repaired
    PROTECTION = auto()
    STOP_LIMIT = auto()
    CLOCK = auto()  # it is not believed
    HELD = auto()  # for the first in line
    REPLACEMENT = auto()  # nobody is stopped for a slice that is about to be replaced


class Refusal(NamedTuple):
    claim: Claim
    hindrance: Hindrance
    detail: str = ""  # what is wrong with its pins, or who holds the room


@dataclass
class Served:
    """A claim that is in neither list is still open: its turn has not come."""

    met: list[Claim] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    proof: SolverReport | None = None

    def note(self, proof: SolverReport) -> None:
        """The first doubt stands."""
        if not self.proof or self.proof.gap is None:
            self.proof = proof

    def answer(self, claim: Claim, is_met: object, detail: str = "") -> None:
        if is_met:
            self.met.append(claim)
        else:
            self.refused.append(
                Refusal(claim, Hindrance.PINS if detail else Hindrance.ROOM, detail)
            )


@dataclass
class Decisions:
    """The cycle's answer, and until it ends, its working copy."""

    occupancy: Occupancy
    moves_left: int = 0
    made: list[Decision] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    placing: list[SolverReport] = field(default_factory=list)  # what each round has proved
    repairing: list[SolverReport] = field(default_factory=list)
    passed_over: dict[str, None] = field(default_factory=dict)  # protected requests

    def draft(self) -> "Decisions":
        """A copy to try something on. It is taken up with `accept`, or else dropped."""
        return replace(self, occupancy=self.occupancy.copy(), made=list(self.made))

    def accept(self, draft: "Decisions") -> None:
        vars(self.occupancy).update(vars(draft.occupancy))  # whoever holds it sees the change
        self.moves_left, self.made = draft.moves_left, draft.made

    def by(self, reason: Reason) -> list[Decision]:
        return [decision for decision in self.made if decision.reason is reason]


class Summary(NamedTuple):
    """The last thing that happened to a slice, with all the causes."""

    event: EventKind
    cause: str
    flag: str | None
    heir: str | None


def summaries(decisions: Iterable[Decision]) -> dict[str, Summary]:
    by_slice = defaultdict(list)
    for decision in decisions:
        by_slice[decision.name].append(decision)
    return {
        name: Summary(
            its[-1].reason.event,
            "; ".join(dict.fromkeys(_causes(its))),
            next(filter(None, (decision.reason.flag for decision in its)), None),
            its[-1].heir,
        )
        for name, its in by_slice.items()
    }


def _causes(decisions: list[Decision]) -> Iterator[str]:
    """A repair that a later eviction took back was never made."""
    evicted_at = max(
        (n for n, d in enumerate(decisions) if d.reason is Reason.PREEMPTION), default=0
    )
    for number, decision in enumerate(decisions):
        if not (decision.reason is Reason.REPAIR and number < evicted_at):
            yield decision.cause
