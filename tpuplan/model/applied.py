"""The state: what `apply` has put, or was about to put, on the live systems."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from tpuplan.model.circuit import Pair
from tpuplan.topology.cube import WHOLE_CUBE


class Light(StrEnum):
    NEVER = "never"  # so the circuit may be no more than an intent
    LIT = "lit"  # when it was last read
    LOST = "lost"


class Owned(NamedTuple):
    """A circuit of ours. Times, here and below, are seconds since 1970."""

    slice: str
    light: Light = Light.NEVER
    key: str = ""  # by which its switch knows it
    is_freed: bool = False  # the gate has let it go, and its switch could not be told
    retries: int = 0  # since it was last lit
    retried_at: float = 0


@dataclass
class Running:
    """A slice that a job may be running on."""

    name: str
    cubes: list[str]
    mask: int = WHOLE_CUBE  # its chips in each
    spot: str = ""  # a digest of its cubes and wiring
    owner: str | None = None
    protected: bool = False
    placed_by: str | None = None  # the change in the history, where that is known
    was_ready: bool = False
    is_stopping: bool = False  # its circuits were about to go


class Anchor(NamedTuple):
    """A line of the history, as a state of version 1 names it."""

    serial: int
    time: str
    digest: str


@dataclass
class Lineage:
    """The change that was last applied to a live system."""

    digest: str | None = None  # of the plan that it made
    # That change, and any in other histories that were found to give just the same.
    heads: list[str] = field(default_factory=list)
    root: str | None = None  # the first change of its history
    depth: int = 0  # how many lead up to it
    anchor: Anchor | None = None  # in place of `heads`, until the next `apply`

    @property
    def is_version_1(self) -> bool:
        """Such a state names a plan and not a change, and has no slice that lies inside a cube."""
        return self.digest is not None and self.root is None


@dataclass
class SwitchState:
    name: str | None = None
    identity: str | None = None  # the device's own mark; empty if it has none
    circuits: dict[Pair, Owned] = field(default_factory=dict)
    foreign: set[Pair] = field(default_factory=set)  # as last read
    doubted: set[Pair] = field(default_factory=set)  # those that a lost state may have had


@dataclass
class PodState:
    name: str  # of its file
    pod: str | None = None
    switches: dict[str, SwitchState] = field(default_factory=dict)  # by device
    slices: dict[str, Running] = field(default_factory=dict)  # by folded name
    lineage: Lineage = field(default_factory=Lineage)
    settled: str | None = None  # the digest of the programs that the switches last matched
    holds_retries: bool = False  # the brake is on, until a person applies


@dataclass
class SliceRecord:
    """One of our Slices in a cluster."""

    slice: str
    pod: str
    partitions: list[str]
    uid: str | None = None
    intent: str | None = None  # the mark of one that is being made, whose UID is not yet known
    phase: str = ""
    since: float = 0
    failures: int = 0  # on these partitions
    last_failure: float = 0
    owner: str | None = None
    protected: bool = False
    placed_by: str | None = None
    was_ready: bool = False
    emptying_since: float | None = None  # its Pods were told to go
    awaited: list[str] = field(default_factory=list)  # their UIDs

    @property
    def running(self) -> Running:
        return Running(
            self.slice,
            self.partitions,
            owner=self.owner,
            protected=self.protected,
            placed_by=self.placed_by,
            was_ready=self.was_ready,
        )


@dataclass
class ClusterState:
    name: str  # of its file
    server: str
    context: str
    slices: dict[str, SliceRecord] = field(default_factory=dict)  # by the cluster's name
    lineage: Lineage = field(default_factory=Lineage)
    settled: dict[str, str] = field(default_factory=dict)  # by pod: what it last matched
