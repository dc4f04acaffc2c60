"""What one turn of `sync` did, and what held it up."""

from dataclasses import dataclass

from tpuplan.model.problem import Problem, errors_in
from tpuplan.results.allocation import Allocation
from tpuplan.results.applied import Applied


@dataclass(frozen=True)
class Turn:
    allocation: Allocation | None  # none if it made no plan
    applied: Applied
    blockers: tuple[Problem, ...]  # the problems of `applied` too
    notes: tuple[str, ...] = ()  # from the refresh
    refreshed: bool = False  # the fleet file changed
    fleet_changes: tuple[str, ...] = ()  # how, in words

    @property
    def ok(self) -> bool:
        return self.applied.ok and not errors_in(self.blockers)
