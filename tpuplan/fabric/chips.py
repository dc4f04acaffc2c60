"""A placed slice chip by chip: where each is, and its links."""

from collections.abc import Iterator
from typing import NamedTuple

from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Slice
from tpuplan.topology.cube import AXES, EDGE, Point, host_number
from tpuplan.topology.torus import points, step


class Chip(NamedTuple):
    cube: str
    inside: Point
    host: str  # its name if the fleet gives one, or else its address


class Link(NamedTuple):
    start: Point
    end: Point
    axis: str
    switch: str | None  # None for a cable inside a cube


def chips_of(placed: Slice, pod: Pod) -> dict[Point, Chip]:
    """By coordinate in the slice, in grid order. The slice must be whole."""
    cube_at = dict(
        zip(
            points(placed.shape.grid if placed.shape.is_torus else (1, 1, 1)),
            placed.held,
            strict=True,
        )
    )
    dx, dy, dz = placed.origin or (0, 0, 0)
    chips = {}
    for x, y, z in points(placed.shape):
        name = cube_at[x // EDGE, y // EDGE, z // EDGE]
        inside = x % EDGE + dx, y % EDGE + dy, z % EDGE + dz
        number, cube = host_number(inside), pod.cube(name)
        host = cube.hosts[number - 1] if cube and cube.hosts else f"{pod.name}/{name}/h{number}"
        chips[x, y, z] = Chip(name, inside, host)
    return chips


def links_of(placed: Slice, chips: dict[Point, Chip]) -> Iterator[Link]:
    missing = set(placed.left_out)
    for point, chip in chips.items():
        for axis, letter in enumerate(AXES):
            if point[axis] == placed.shape[axis] - 1 and not placed.shape.is_torus:
                continue
            across = "".join(str(at) for other, at in enumerate(chip.inside) if other != axis)
            switch = letter + across if chip.inside[axis] == EDGE - 1 else None
            if (chip.cube, switch, "+") not in missing:
                yield Link(point, step(placed.shape, placed.twist, point, axis), letter, switch)
