"""Who is next to whom in a twisted torus."""

from functools import lru_cache
from itertools import product

from tpuplan.topology.cube import EDGE, Point
from tpuplan.topology.shape import Shape, Twist


def step(size: Point, twist: Point, point: Point, axis: int) -> Point:
    """The next point along an axis, through the wrap link where there is one."""
    xy, xz, yz = twist
    x, y, z = (value + (index == axis) for index, value in enumerate(point))
    if x == size[0]:
        x, y, z = 0, y + xy, z + xz
    if y >= size[1]:
        y, z = y - size[1], z + yz
    return x, y, z % size[2]


def points(size: Point) -> list[Point]:
    """Every point in grid order: x slowest, z fastest."""
    return list(product(range(size[0]), range(size[1]), range(size[2])))


@lru_cache(maxsize=1024)
def next_cubes(shape: Shape, twist: Twist) -> tuple[tuple[int, ...], ...]:
    """For each axis, the grid position that each position's + face meets."""
    shift = twist.xy // EDGE, twist.xz // EDGE, twist.yz // EDGE
    position = {point: index for index, point in enumerate(points(shape.grid))}
    return tuple(
        tuple(position[step(shape.grid, shift, point, axis)] for point in position)
        for axis in range(3)
    )
