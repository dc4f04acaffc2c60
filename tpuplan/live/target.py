"""A live system, as the reconciler sees it: one pod's switches, or one cluster."""

from collections.abc import Iterable
from typing import Protocol

from tpuplan.model.applied import Lineage
from tpuplan.model.fleet import Pod
from tpuplan.model.problem import Problem
from tpuplan.model.progress import Progress
from tpuplan.results.applied import Applied


class Target(Protocol):
    pods: list[Pod]
    problems: list[Problem]
    is_halted: bool  # it did not do as told

    @property
    def lineage(self) -> Lineage: ...

    @property
    def is_written(self) -> bool: ...

    def read(self) -> bool:
        """False if it cannot be read, and so must not be changed."""

    def refusals(self) -> Iterable[Problem]:
        """Why no live system may be changed without --take-over."""

    def stopping(self) -> list[tuple[str, str]]:
        """The running slices that the change would stop, each with its pod."""

    def has_work(self) -> bool: ...

    def change(self, progress: Progress) -> None:
        """Bring it to the plan, and keep the state true at every step."""

    def report(self) -> Applied:
        """How it stands now, beside what differed when it was first read."""
