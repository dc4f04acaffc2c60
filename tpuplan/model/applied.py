"""The state: what `apply` has put, or was about to put, on one pod's switches."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tpuplan.model.circuit import Pair


class Owned(NamedTuple):
    slice: str
    was_lit: bool = False  # if not, it may be no more than an intent


class Anchor(NamedTuple):
    """A line of the history. A digest cannot stand for it, as a plan can come round again."""

    serial: int
    time: str
    digest: str


@dataclass
class Lineage:
    """The plans that a live system has been brought towards."""

    last: str | None = None
    anchor: Anchor | None = None  # of the last
    replaced: list[str] = field(default_factory=list)


@dataclass
class PodState:
    name: str  # of its file
    switches: dict[str, dict[Pair, Owned]] = field(default_factory=dict)  # by device
    slices: dict[str, str] = field(default_factory=dict)  # a digest of where each could run
    stopping: list[str] = field(default_factory=list)  # whose circuits were about to go
    lineage: Lineage = field(default_factory=Lineage)
    settled: str | None = None  # the digest of the programs that the switches last matched


@dataclass
class SliceRecord:
    """One of our slices in a cluster. Times are seconds since 1970."""

    slice: str
    pod: str
    partitions: list[str]
    uid: str | None = None
    intent: str | None = None  # the mark of one that is being made, whose UID is not yet known
    phase: str = ""
    since: float = 0
    failures: int = 0  # on these partitions
    last_failure: float = 0


@dataclass
class ClusterState:
    name: str  # of its file
    server: str
    context: str
    slices: dict[str, SliceRecord] = field(default_factory=dict)  # by the cluster's name
    lineage: Lineage = field(default_factory=Lineage)
    settled: dict[str, str] = field(default_factory=dict)  # by pod: what it last matched
