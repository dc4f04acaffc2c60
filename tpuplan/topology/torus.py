"""A torus of whole cubes, whose wrap links may be twisted."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import gcd

from tpuplan.topology.base import Topology
from tpuplan.topology.cube import AXES, EDGE, Point
from tpuplan.topology.twist import NO_TWIST, Twist, standard_twist


@dataclass(frozen=True)
class Torus(Topology):
    twist: Twist = NO_TWIST
    offsets_key = "twist"
    has_axes = True

    def next_cubes(self, switch: str) -> tuple[int, ...]:
        return self._along[switch[0]]

    @property
    def offsets(self) -> Twist:
        return self.twist

    @property
    def needs_routing_support(self) -> bool:
        return self.twist not in (NO_TWIST, standard_twist(self.shape))

    @property
    def is_plain(self) -> bool:
        return self.twist == NO_TWIST

    @property
    def rings(self) -> Point:
        (x, y, z), (xy, xz, yz) = self.shape, self.twist
        x_laps = y // gcd(y, xy)
        drift = x_laps * xz + x_laps * xy // y * yz
        return x * x_laps * (z // gcd(z, drift)), y * (z // gcd(z, yz)), z

    def closed_axes(self, used: tuple[bool, bool, bool]) -> tuple[bool, bool, bool]:
        # A twisted wrap link leads into another group, unless the axes that it shifts are used too.
        (xy, xz, yz), (_, y, z) = self.twist, used
        y_closes = not yz or z
        return (not xy or (y and y_closes)) and (not xz or z), y_closes, True

    @cached_property
    def _along(self) -> dict[str, tuple[int, ...]]:
        """All 16 switches of an axis hold one table."""
        grid = product(*map(range, self.shape.grid))
        place = {(x, y, z): index for index, (x, y, z) in enumerate(grid)}
        return {
            letter: tuple(place[self._step(cube, axis)] for cube in place)
            for axis, letter in enumerate(AXES)
        }

    def _step(self, cube: Point, axis: int) -> Point:
        """The next cube along an axis, through the wrap where there is one."""
        size, (xy, xz, yz) = self.shape.grid, (offset // EDGE for offset in self.twist)
        x, y, z = (value + (index == axis) for index, value in enumerate(cube))
        if x == size[0]:
            x, y, z = 0, y + xy, z + xz
        if y >= size[1]:
            y, z = y - size[1], z + yz
        return x, y, z % size[2]


def twist_in(topology: Topology) -> Twist:
    return topology.twist if isinstance(topology, Torus) else NO_TWIST
