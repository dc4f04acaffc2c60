"""The twist of a torus, and the standard ones."""

from typing import NamedTuple

from tpuplan.topology.shape import Shape


class Twist(NamedTuple):
    """How far, in chips, the x wrap shifts y and z, and the y wrap shifts z."""

    xy: int = 0
    xz: int = 0
    yz: int = 0

    def __str__(self) -> str:
        return f"({self.xy}, {self.xz}, {self.yz})"


NO_TWIST = Twist()


def standard_twist(shape: Shape) -> Twist | None:
    k = shape.x
    if not shape.is_whole_cubes:
        return None
    if shape == (k, k, 2 * k):
        return Twist(0, k, k)
    return Twist(k, k, 0) if shape == (k, 2 * k, 2 * k) else None
