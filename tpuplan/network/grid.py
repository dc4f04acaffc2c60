"""A slice's chips and links as arrays. Chips are numbered x slowest, z fastest."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tpuplan.topology.cube import EDGE, face_chip, switch_axis
from tpuplan.topology.shape import Shape, Twist

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
LostCircuit = tuple[int, str]  # a cube's grid position, and the switch of its + fibre


@dataclass(frozen=True)
class Grid:
    shape: Shape
    twist: Twist
    lost: frozenset[LostCircuit] = frozenset()

    @cached_property
    def points(self) -> Ints:
        return np.indices(self.shape).reshape(3, -1)

    def chip_at(self, x: Ints, y: Ints, z: Ints) -> Ints:
        """The chip that any point of the integer lattice stands for."""
        laps, x = np.divmod(x, self.shape.x)
        more, y = np.divmod(y + laps * self.twist.xy, self.shape.y)
        z = (z + laps * self.twist.xz + more * self.twist.yz) % self.shape.z
        chips: Ints = (x * self.shape.y + y) * self.shape.z + z
        return chips

    @cached_property
    def ahead(self) -> Ints:
        """For each axis, every chip's neighbour in the + direction."""
        return np.stack(
            [self.chip_at(*(self.points + unit[:, None])) for unit in np.eye(3, dtype=int)]
        )

    @cached_property
    def wraps(self) -> NDArray[np.bool_]:
        last: NDArray[np.bool_] = self.points == np.array(self.shape)[:, None] - 1
        return last

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        """For each axis, whether each chip's link in the + direction exists."""
        present = ~self.wraps | self.shape.is_torus
        for cube, switch in self.lost:
            corner = EDGE * np.array(np.unravel_index(cube, self.shape.grid))
            present[switch_axis(switch), self.chip_at(*(corner + face_chip(switch, "+")))] = False
        return present

    @cached_property
    def links(self) -> tuple[Ints, Ints]:
        """Both ends of every link."""
        return np.nonzero(self.present)[1], self.ahead[self.present]

    def fewest_links(self, *, wraparound: bool) -> int:
        kept = self.present & (wraparound | ~self.wraps)
        ends = np.concatenate([np.nonzero(kept)[1], self.ahead[kept]])
        return int(np.bincount(ends, minlength=self.shape.chips).min())


def switches_lost(shape: Shape, switches: Iterable[str]) -> frozenset[LostCircuit]:
    cubes = range(shape.cubes if shape.is_torus else 0)
    return frozenset((cube, switch) for switch in switches for cube in cubes)
