"""What every wiring answers: on this switch, which cube does this cube's + fibre meet?"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Protocol

from tpuplan.topology.cube import SWITCHES, Point
from tpuplan.topology.shape import Shape


class Offsets(Protocol):
    """The named numbers that tell a topology from the others of its kind and shape."""

    def _asdict(self) -> dict[str, int]: ...


@dataclass(frozen=True)
class Topology(ABC):
    """How a slice's cubes are joined. A cube is known by its place in the slice's list.

    With every circuit made, the slice is in one piece, and each cube sees the same network.
    """

    shape: Shape
    offsets_key: ClassVar[str]  # what files call the offsets
    # With axes, chips have coordinates, and a cube's place is a grid position, x slowest.
    has_axes: ClassVar[bool] = False

    @abstractmethod
    def next_cubes(self, switch: str) -> tuple[int, ...]:
        """For each place, the place whose - fibre its + fibre meets. Empty with no circuits."""

    @property
    @abstractmethod
    def offsets(self) -> Offsets: ...

    @property
    def needs_routing_support(self) -> bool:
        """Whether it is beyond the wirings that Google's published routing covers."""
        return True

    @property
    def is_plain(self) -> bool:
        """Whether it is what a request gets by default."""
        return False

    @property
    def rings(self) -> Point | None:
        """The chips on a closed line along each axis, if there are such lines."""
        return None

    def closed_axes(self, used: tuple[bool, bool, bool]) -> tuple[bool, bool, bool]:
        """For each axis, whether its wrap links stay inside a group that spans the used axes."""
        return False, False, False

    @property
    def recorded(self) -> dict[str, dict[str, int]]:
        """The offsets, as files and JSON give them."""
        return {self.offsets_key: self.offsets._asdict()}

    @cached_property
    def switch_groups(self) -> tuple[tuple[str, ...], ...]:
        """The switches that hold one table, so that work on it is done once."""
        groups: dict[tuple[int, ...], list[str]] = {}
        for switch in SWITCHES:
            groups.setdefault(self.next_cubes(switch), []).append(switch)
        return tuple(map(tuple, groups.values()))
