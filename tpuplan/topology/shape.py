"""A slice's shape."""

from typing import NamedTuple

from tpuplan.topology.cube import BLOCKS, CUBE_CHIPS, EDGE, Point


class Shape(NamedTuple):
    x: int
    y: int
    z: int

    def __str__(self) -> str:
        return f"{self.x}x{self.y}x{self.z}"

    @property
    def chips(self) -> int:
        return self.x * self.y * self.z

    @property
    def is_whole_cubes(self) -> bool:
        return self.x * self.y * self.z >= CUBE_CHIPS

    @property
    def cubes(self) -> int:
        """The cubes that it touches: one for a sub-cube slice."""
        return max(1, self.chips // CUBE_CHIPS)

    @property
    def hosts(self) -> int:
        return max(1, self.chips // 4)

    @property
    def grid(self) -> Point:
        return self.x // EDGE, self.y // EDGE, self.z // EDGE


def shapes_of(chips: int) -> list[Shape]:
    """Every shape of that many chips, the most cube-like first."""
    if chips < CUBE_CHIPS or chips % CUBE_CHIPS:
        return [Shape(*block) for block in BLOCKS if Shape(*block).chips == chips]
    cubes = chips // CUBE_CHIPS
    divisors = [n for n in range(1, cubes + 1) if cubes % n == 0]
    shapes = [
        Shape(EDGE * i, EDGE * j, EDGE * (cubes // (i * j)))
        for i in divisors
        for j in divisors
        if i <= j and cubes % (i * j) == 0 and j <= cubes // (i * j)
    ]
    return sorted(shapes, key=lambda shape: (sum(shape), shape.z))
