"""The stated torus, as the integer lattice modulo three vectors."""

from functools import lru_cache
from itertools import product

from tpuplan.topology.shape import Shape
from tpuplan.topology.twist import Twist


def residue(shape: Shape, twist: Twist, x: int, y: int, z: int) -> tuple[int, int, int]:
    """Equal for two points exactly when they are the same chip.

    They are when their difference is a whole-number sum of (X, -xy, -xz), (0, Y, -yz) and
    (0, 0, Z). By Cramer's rule, these are the three coefficients times the determinant.
    """
    a = x * shape.y * shape.z
    b = (y * shape.x + x * twist.xy) * shape.z
    c = z * shape.x * shape.y + x * twist.xz * shape.y + (y * shape.x + x * twist.xy) * twist.yz
    return a % shape.chips, b % shape.chips, c % shape.chips


@lru_cache(maxsize=1024)
def far_ends(shape: Shape, twist: Twist, switch: str) -> tuple[int, ...]:
    """For each cube in grid order, the cube that its + fibre on this switch must reach.

    That fibre leaves one chip of the + face, and the torus says which chip is one step further.
    The answer is the cube that has that very chip behind its - fibre on the same switch.
    """
    axis = "xyz".index(switch[0])

    def chips_at(depth: int) -> list[tuple[int, int, int]]:
        inside = [int(switch[1]), int(switch[2])]
        inside.insert(axis, depth)
        axes = (range(start, length, 4) for start, length in zip(inside, shape, strict=True))
        return [residue(shape, twist, *chip) for chip in product(*axes)]

    def one_step_on(chip: tuple[int, int, int]) -> tuple[int, ...]:
        unit = residue(shape, twist, axis == 0, axis == 1, axis == 2)
        return tuple((part + more) % shape.chips for part, more in zip(chip, unit, strict=True))

    entered: dict[tuple[int, ...], int] = {chip: cube for cube, chip in enumerate(chips_at(0))}
    return tuple(entered[one_step_on(chip)] for chip in chips_at(3))
