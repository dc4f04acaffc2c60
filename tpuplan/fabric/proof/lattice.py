"""The stated torus, as the integer lattice modulo three vectors."""

from itertools import product

from tpuplan.topology.shape import Shape
from tpuplan.topology.twist import Twist


def residue(shape: Shape, twist: Twist, x: int, y: int, z: int) -> tuple[int, int, int]:
    """Equal for two points exactly when they are the same chip.

    They are when their difference is a whole-number sum of (X, -xy, -xz), (0, Y, -yz) and
    (0, 0, Z). By Cramer's rule, these are the three coefficients times the determinant.
    """
    (width, height, depth), (xy, xz, yz) = shape, twist
    chips, sheared = width * height * depth, y * width + x * xy
    a, b, c = x * height * depth, sheared * depth, (z * width + x * xz) * height + sheared * yz
    return a % chips, b % chips, c % chips


def far_ends(shape: Shape, twist: Twist, switch: str) -> tuple[int, ...]:
    """For each cube in grid order, the cube that its + fibre on this switch must reach.

    That fibre leaves one chip of the + face, and the torus says which chip is one step further.
    The answer is the cube that has that very chip behind its - fibre on the same switch.
    """
    axis = "xyz".index(switch[0])

    def chips_at(depth: int) -> list[tuple[int, int, int]]:
        """So far along the axis from each cube's - face: 4 is one step beyond its + face."""
        inside = [int(switch[1]), int(switch[2])]
        inside.insert(axis, depth)
        axes = (range(start, start + size, 4) for start, size in zip(inside, shape, strict=True))
        return [residue(shape, twist, x, y, z) for x, y, z in product(*axes)]

    entered = {chip: cube for cube, chip in enumerate(chips_at(0))}
    return tuple(entered[chip] for chip in chips_at(4))
