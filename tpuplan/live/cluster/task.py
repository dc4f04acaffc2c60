"""What one Slice needs done to it."""

from dataclasses import dataclass, replace
from enum import StrEnum

from tpuplan.model.fleet import Pod
from tpuplan.model.manager import Reported


class Action(StrEnum):
    CREATE = "create"
    DELETE = "delete"
    RECREATE = "recreate"
    LABEL = "label"
    WAIT = "wait"
    BLOCKED = "blocked"


@dataclass(frozen=True)
class SliceTask:
    name: str
    slice: str
    pod: Pod
    action: Action
    reason: str
    report: Reported | None = None
    code: str = "not-active"  # if it stays unmet
    is_failure: bool = False
    may_be_running: bool = False  # a job, on the Slice that is there

    @property
    def deletes(self) -> bool:
        return self.action in (Action.DELETE, Action.RECREATE)

    @property
    def creates(self) -> bool:
        return self.action in (Action.CREATE, Action.RECREATE)

    @property
    def stops(self) -> bool:
        return self.deletes and self.may_be_running

    def blocked(self, code: str, reason: str) -> "SliceTask":
        return replace(self, action=Action.BLOCKED, code=code, reason=reason)
