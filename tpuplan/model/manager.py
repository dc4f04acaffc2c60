"""A system that programs a pod's switches itself, as placement and the proof need to know it."""

from collections.abc import Callable
from dataclasses import dataclass

from tpuplan.topology.wiring import Wiring


@dataclass(frozen=True)
class Manager:
    name: str  # the value of a pod's `managed`
    can_build: Callable[[Wiring, str], bool]  # a wiring, in a generation
    limits: str  # the same in words, which follow a pod's name
    resource_name: Callable[[str], str]  # what it calls a slice of ours
    resource_kind: str
