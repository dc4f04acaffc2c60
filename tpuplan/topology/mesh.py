"""A slice inside one cube, which uses no circuit."""

from dataclasses import dataclass

from tpuplan.topology.base import Topology
from tpuplan.topology.twist import NO_TWIST, Twist


@dataclass(frozen=True)
class Mesh(Topology):
    offsets_key = "twist"
    has_axes = True

    def next_cubes(self, switch: str) -> tuple[int, ...]:
        return ()

    @property
    def offsets(self) -> Twist:
        return NO_TWIST

    @property
    def needs_routing_support(self) -> bool:
        return False

    @property
    def is_plain(self) -> bool:
        return True
