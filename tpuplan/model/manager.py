"""A system that programs a pod's switches itself, as placement and the proof need to know it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum

from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring

DEFAULT_OWNER = "tpuplan"


class Phase(StrEnum):
    ACTIVATING = "activating"
    ACTIVE = "active"
    FAILED = "failed"
    LEAVING = "leaving"
    UNKNOWN = "unknown"  # a word that we do not know, which is no evidence of anything


@dataclass(frozen=True)
class Reported:
    """A slice as its manager reports it, be it ours or another's."""

    name: str
    uid: str
    partitions: tuple[str, ...]  # cubes, or one smaller partition
    state: str  # in the manager's own word
    phase: Phase
    shape: str = ""
    owner: str | None = None
    slice: str | None = None  # what it says that a plan calls it
    intent: str | None = None  # the mark that `apply` gave it
    version: str | None = field(default=None, compare=False)  # of this very reading
    message: str | None = None  # the manager's own words on what is amiss
    is_labelled: bool = True  # its nodes say that they belong to it
    scheduler: str | None = None  # another one, whose mark it has

    @property
    def state_text(self) -> str:
        return f"{self.state} ({self.message})" if self.message else self.state

    @property
    def is_alive(self) -> bool:
        """For all that we know."""
        return self.phase not in (Phase.FAILED, Phase.LEAVING)


@dataclass(frozen=True)
class Manager:
    name: str  # the value of a pod's `managed`
    can_build: Callable[[Shape, Wiring, str], bool]  # in a generation
    limits: str  # the same in words, which follow a pod's name
    resource_name: Callable[[str], str]  # what it calls a slice of ours
    resource_kind: str
    phase_of: Callable[[str], Phase]
    # What a workload needs to run on a slice of some name, shape and generation.
    workload_keys: Callable[[str, str, str], dict[str, dict[str, str]]]
