"""What one turn of `sync` did, and what held it up."""

from dataclasses import dataclass, field
from enum import Enum, auto

from tpuplan.model.plan import SliceState
from tpuplan.model.problem import Problem, errors_in
from tpuplan.results.allocation import Allocation
from tpuplan.results.applied import Applied


class Ending(Enum):
    """The one value behind "in sync", `last_success`, `Turn.ok`, the last line and the exit."""

    DONE = auto()  # the live systems were read, and match a plan that nothing held up
    HELD_UP = auto()  # they match, but some of what was asked for is not in the plan
    REFUSED = auto()  # something is in the way, and no live system was changed
    UNFINISHED = auto()  # one was changed, or may have been, and does not match
    INTERRUPTED = auto()
    MISUSED = auto()


@dataclass(frozen=True)
class Turn:
    allocation: Allocation | None  # none if it made no plan
    applied: Applied
    blockers: tuple[Problem, ...]  # the problems of `applied` too
    notes: tuple[str, ...] = ()  # from the refresh
    refreshed: bool = False  # the fleet file changed
    fleet_changes: tuple[str, ...] = ()  # how, in words
    is_under_way: bool = False  # some pod of a `sync` that repeats is still being applied
    news: Applied = field(default_factory=Applied)  # what was applied since its last turn
    seconds: float | None = None  # that its plan took; none if that is the last turn's plan

    @property
    def ending(self) -> Ending:
        applied, errors = self.applied, errors_in(self.blockers)
        codes = {problem.code for problem in errors}
        if "usage" in codes:
            return Ending.MISUSED
        if self.is_under_way:
            return Ending.UNFINISHED
        if not (self.allocation and applied.ok) or "not-ready" in codes:
            if applied.is_unfinished:
                return Ending.UNFINISHED
            return Ending.INTERRUPTED if "interrupted" in codes else Ending.REFUSED
        if not errors:
            return Ending.DONE
        # A request that differs from its slice is like one that waits: nothing was refused.
        unmet = self.allocation.unmet or self.allocation.not_replaced
        is_only_unmet = unmet and codes == {"changed-request"}
        has_changed = applied.changed or (self.allocation.changed and not applied.dry_run)
        return Ending.HELD_UP if has_changed or is_only_unmet else Ending.REFUSED

    @property
    def ok(self) -> bool:
        return self.ending is Ending.DONE

    @property
    def is_in_sync(self) -> bool:
        """A dry run may be `ok`, but it brings nothing about."""
        return self.ok and self.applied.was_read and self.applied.matches

    @property
    def broken(self) -> list[str]:
        slices = self.allocation.plan.slices if self.allocation else ()
        return [placed.name for placed in slices if placed.state is SliceState.BROKEN]

    @property
    def waiting(self) -> list[str]:
        return [entry.name for entry in self.allocation.plan.waiting] if self.allocation else []
