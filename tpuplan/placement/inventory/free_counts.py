"""What fits in a pod, by counts alone.

Cubes are interchangeable and the sub-cube blocks nest, so a few counts decide whether a set of
slices fits, whatever their order.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from tpuplan.model.request import Request
from tpuplan.model.tolerance import tolerance_of
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS


class Need(NamedTuple):
    """All that a pod has to know of one slice."""

    chips: int
    resilient: bool

    @property
    def cubes(self) -> int:
        return self.chips // CUBE_CHIPS

    @property
    def levels(self) -> range:
        """The block levels that a sub-cube slice draws on: its own and every smaller one."""
        return range(0 if self.cubes else self.chips.bit_length())


def need_of(request: Request) -> Need:
    return Need(request.shape.chips, tolerance_of(request).runs_degraded)


class FreeCounts(NamedTuple):
    healthy: int  # whole free cubes, less the reserved ones
    degraded: int  # whole free cubes with one bad link
    blocks: tuple[int, ...]  # chips in the other cubes' free blocks of each level or above
    switch_down: bool

    @property
    def chips(self) -> int:
        return (self.healthy + self.degraded) * CUBE_CHIPS + self.blocks[0]

    def capacity(self, need: Need) -> int:
        """How many such slices fit."""
        if need.cubes:
            return (self.healthy + self.degraded * need.resilient) // need.cubes
        whole = (self.healthy + self.degraded) * CUBE_CHIPS
        return (whole + self.blocks[need.levels[-1]]) // need.chips


@dataclass
class Load:
    """The new slices of one pod, arranged as well as they can be."""

    room: FreeCounts
    strict: int = 0
    resilient: list[int] = field(default_factory=list)
    tori: int = 0
    cubes: int = 0
    meshes: list[int] = field(default_factory=lambda: [0] * len(LEVELS))
    opened: int = 0  # whole cubes split for sub-cube slices; degraded ones go first

    def add(self, need: Need, count: int) -> None:
        if need.cubes:
            self.tori += count
            self.cubes += need.cubes * count
            if need.resilient:
                self.resilient += [need.cubes] * count
            else:
                self.strict += need.cubes * count
        for level in need.levels:
            self.meshes[level] += need.chips * count
            short = self.meshes[level] - self.room.blocks[level]
            self.opened = max(self.opened, -(-short // CUBE_CHIPS))

    def capacity(self, need: Need) -> int:
        """How many more such slices fit."""
        left = self.room.healthy + self.room.degraded - self.opened - self.cubes
        if not need.cubes:
            return self._mesh_capacity(need, self.opened + left)
        if not need.resilient:
            left = min(left, self._healthy_for_tori - self.strict)
        return left // need.cubes

    @property
    def fits(self) -> bool:
        left = self.room.healthy + self.room.degraded - self.opened - self.cubes
        return left >= 0 and self.strict <= self._healthy_for_tori

    def clean_capacity(self, need: Need) -> int:
        """How many more fit with no torus degraded and no whole cube split."""
        if not need.cubes:
            return self._mesh_capacity(need, self.opened)
        return 0 if self.room.switch_down else self.healthy_left // need.cubes

    def _mesh_capacity(self, need: Need, opened: int) -> int:
        free = (self.room.blocks[level] - self.meshes[level] for level in need.levels)
        return (min(free) + opened * CUBE_CHIPS) // need.chips

    @property
    def _healthy_for_tori(self) -> int:
        return self.room.healthy - max(0, self.opened - self.room.degraded)

    @property
    def healthy_left(self) -> int:
        return max(0, self._healthy_for_tori - self.cubes)

    @property
    def degraded_left(self) -> int:
        return max(0, self.room.degraded - self.opened) - self.degraded_cubes

    @property
    def degraded_cubes(self) -> int:
        return max(0, self.cubes - self._healthy_for_tori)

    @property
    def degraded_slices(self) -> int:
        if self.room.switch_down:
            return self.tori
        return fewest_to_cover(self.resilient, self.degraded_cubes)


def fewest_to_cover(sizes: list[int], total: int) -> int:
    """How few of the sizes reach the total; one more than there are, if all do not."""
    for count, size in enumerate(sorted(sizes, reverse=True)):
        if total <= 0:
            return count
        total -= size
    return len(sizes) + (total > 0)
