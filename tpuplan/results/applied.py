"""What `apply` found, and what it did."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from tpuplan.model.circuit import Table
from tpuplan.model.permit import Permit
from tpuplan.model.problem import Problem, errors_in
from tpuplan.text.words import counted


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
    action: str  # create, delete, recreate, label, start, wait or blocked
    reason: str
    written: bool = False


@dataclass(frozen=True)
class SliceReport:
    name: str
    pod: str
    ready: bool
    reason: str | None = None  # why not
    touched: bool = False
    starts: bool = False  # its job is not running there, and must be started once it is ready


@dataclass(frozen=True)
class PodOutcome:
    """A pod in which `apply` has changed what runs."""

    pod: str
    foreign: str | None = None  # a digest of the foreign circuits that it left there


@dataclass(frozen=True)
class Applied:
    """Before the question it says what would be done; at the end, how things stand."""

    switches: tuple[SwitchReport, ...] = ()
    slices: tuple[SliceReport, ...] = ()
    stopping: tuple[str, ...] = ()  # running slices that are taken down
    interrupted: tuple[str, ...] = ()  # slices whose circuits had vanished
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    matches: bool = False
    changed: bool = False  # some live system was, or may have been
    has_broken: bool = False
    dry_run: bool = False
    resources: tuple[ResourceReport, ...] = ()
    is_pending: bool = False  # an earlier or present change is still under way
    clusters: tuple[str, ...] = ()  # the contexts that were read
    restarting: tuple[str, ...] = ()  # slices that a failure had already taken down
    permits: tuple[Permit, ...] = ()  # for each slice that went down
    outcomes: tuple[PodOutcome, ...] = ()
    matching: tuple[str, ...] = ()  # the pods that do, whatever the others do
    has_more: bool = False  # a cluster has come to need what was not agreed to

    @classmethod
    def joined(cls, parts: Sequence["Applied"]) -> "Applied":
        def every(name: str) -> tuple[Any, ...]:
            return tuple(item for part in parts for item in getattr(part, name))

        return cls(
            every("switches"),
            every("slices"),
            interrupted=every("interrupted"),
            problems=every("problems"),
            notes=every("notes"),
            stopping=every("stopping"),
            permits=every("permits"),
            outcomes=every("outcomes"),
            matches=all(part.matches for part in parts),
            has_broken=any(part.has_broken for part in parts),
            resources=every("resources"),
            clusters=every("clusters"),
            is_pending=any(part.is_pending for part in parts),
            has_more=any(part.has_more for part in parts),
            changed=any(part.changed for part in parts),
            dry_run=any(part.dry_run for part in parts),
        )

    def about(self, pods: Collection[str]) -> "Applied":
        """How some of its pods stand, without what was done to them."""
        problems = tuple(problem for problem in self.problems if problem.pod in (None, *pods))
        return Applied(
            tuple(SwitchReport(r.pod, r.switch, r.state) for r in self.switches if r.pod in pods),
            tuple(
                SliceReport(r.name, r.pod, r.ready, r.reason) for r in self.slices if r.pod in pods
            ),
            problems=problems,
            matches=set(self.matching).issuperset(pods) and not errors_in(problems),
            dry_run=self.dry_run,
            clusters=self.clusters,
        )

    @property
    def was_read(self) -> bool:
        return bool(self.switches or self.clusters)

    @property
    def written(self) -> str:
        """In words; empty if nothing was."""
        switches, slices = (sum(r.written for r in its) for its in (self.switches, self.resources))
        words = [counted(switches, "switch", "switches")] * bool(switches)
        return " and ".join(words + [counted(slices, "Slice")] * bool(slices))

    @property
    def is_unfinished(self) -> bool:
        """If it is not `ok`: whether it may have changed something. A launcher's hook may have."""
        return self.changed or self.is_pending or any(p.code == "on-ready" for p in self.problems)

    @property
    def ok(self) -> bool:
        return (self.matches or self.dry_run) and not errors_in(self.problems)
