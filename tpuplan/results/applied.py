"""What `apply` found, and what it did."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tpuplan.model.circuit import Table
from tpuplan.model.problem import Problem, errors_in


@dataclass(frozen=True)
class SwitchReport:
    pod: str
    switch: str
    state: str  # matches, differs, unreadable, failed or skipped
    remove: Table = ()  # as first found
    add: Table = ()
    untuned: Table = ()
    foreign: Table = ()
    written: bool = False


@dataclass(frozen=True)
class ResourceReport:
    """What a cluster needs done to one of its slices."""

    pod: str
    name: str  # the cluster's
    slice: str
    action: str  # create, delete, recreate or label
    reason: str
    written: bool = False


@dataclass(frozen=True)
class SliceReport:
    name: str
    pod: str
    ready: bool
    reason: str | None = None  # why not
    touched: bool = False


@dataclass(frozen=True)
class Applied:
    """Before the question it says what would be done; at the end, how things stand."""

    switches: tuple[SwitchReport, ...] = ()
    slices: tuple[SliceReport, ...] = ()
    stopping: tuple[str, ...] = ()  # running slices that lose their circuits
    interrupted: tuple[str, ...] = ()  # slices whose circuits had vanished
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    matches: bool = False
    changed: bool = False  # some live system was, or may have been
    has_broken: bool = False
    dry_run: bool = False
    resources: tuple[ResourceReport, ...] = ()
    is_pending: bool = False  # an earlier or present change is still under way

    @classmethod
    def joined(cls, parts: Sequence["Applied"]) -> "Applied":
        def every(name: str) -> tuple[Any, ...]:
            return tuple(item for part in parts for item in getattr(part, name))

        return cls(
            *map(every, ("switches", "slices", "stopping", "interrupted", "problems", "notes")),
            matches=all(part.matches for part in parts),
            has_broken=any(part.has_broken for part in parts),
            resources=every("resources"),
            is_pending=any(part.is_pending for part in parts),
        )

    @property
    def ok(self) -> bool:
        return (self.matches or self.dry_run) and not errors_in(self.problems)
