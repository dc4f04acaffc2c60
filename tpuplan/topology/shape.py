"""A slice's shape, wiring and twist."""

from enum import StrEnum
from typing import NamedTuple

from tpuplan.text.bad_value import BadValue
from tpuplan.topology.cube import BLOCKS, CUBE_CHIPS, EDGE, Point


class Wiring(StrEnum):
    REGULAR = "regular"
    TWISTED = "twisted"
    BEST = "best"
    MESH = "mesh"


class Twist(NamedTuple):
    """How far, in chips, the x wrap shifts y and z, and the y wrap shifts z."""

    xy: int = 0
    xz: int = 0
    yz: int = 0

    def __str__(self) -> str:
        return f"({self.xy}, {self.xz}, {self.yz})"


NO_TWIST = Twist()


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
    def is_torus(self) -> bool:
        return self.chips >= CUBE_CHIPS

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


def standard_twist(shape: Shape) -> Twist | None:
    k = shape.x
    if not shape.is_torus:
        return None
    if shape == (k, k, 2 * k):
        return Twist(0, k, k)
    return Twist(k, k, 0) if shape == (k, 2 * k, 2 * k) else None


def fixed_twist(shape: Shape, wiring: Wiring) -> Twist:
    """The twist of any wiring but `best`, which has to be searched for."""
    return (standard_twist(shape) if wiring is Wiring.TWISTED else None) or NO_TWIST


def settle_wiring(shape: Shape, wiring: Wiring | None) -> Wiring:
    """The wiring that a shape takes, given what was asked for."""
    if wiring is Wiring.TWISTED and standard_twist(shape) is None:
        other = "; or ask for `wiring: best`" if shape.is_torus else ""
        raise BadValue(
            "bad-twist",
            f"{shape} cannot be twisted; the shapes that can are k x k x 2k and k x 2k x 2k: "
            f"4x4x8, 4x8x8, 8x8x16, 8x16x16, 12x12x24{other}",
        )
    if not shape.is_torus:
        return Wiring.MESH
    if wiring is Wiring.MESH:
        raise BadValue(
            "bad-wiring", f"{shape} is whole cubes, which form a torus; use `wiring: regular`"
        )
    return wiring or Wiring.REGULAR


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
