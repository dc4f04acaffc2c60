"""A live system, as the reconciler sees it: one pod's switches, or one cluster."""

from typing import Protocol

from tpuplan.live.gate import Cut
from tpuplan.model.fleet import Pod
from tpuplan.model.problem import Problem
from tpuplan.model.progress import Progress
from tpuplan.results.applied import Applied


class Target(Protocol):
    pods: list[Pod]
    problems: list[Problem]
    is_readable: bool  # if not, it must not be changed
    is_halted: bool  # it did not do as told

    @property
    def is_written(self) -> bool: ...

    def read(self) -> None: ...

    def refusals(self) -> list[Problem]:
        """Why no live system may be changed."""

    def cuts(self) -> list[Cut]:
        """What the plan would still take away, as it was last read."""

    def has_work(self) -> bool: ...

    def change(self, progress: Progress) -> None:
        """Do all that the gate allows for now, and keep the state true at every step."""

    def report(self) -> Applied:
        """How it stands now, beside what differed when it was first read."""
