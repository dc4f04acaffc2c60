"""One cube's links. Every cube of a synthesized wiring has the same, so these stand for all."""

import numpy as np

from tpuplan.network.compiled import Array
from tpuplan.topology.cube import CUBE_CHIPS, SIDES, SWITCHES, face_chip, switch_axis


def cube_steps() -> tuple[Array, Array, Array]:
    """By position and port: the position reached, the switch passed or -1, and the shift's sign."""
    position: Array = np.arange(CUBE_CHIPS).reshape(4, 4, 4)
    rolled = [np.roll(position, step, axis).ravel() for axis in range(3) for step in (-1, 1)]
    switch, sign = np.full((CUBE_CHIPS, 6), -1), np.zeros((CUBE_CHIPS, 6), np.int64)
    for index, name in enumerate(SWITCHES):
        for port, side in enumerate(SIDES):
            at = position[face_chip(name, side)], 2 * switch_axis(name) + port
            switch[at], sign[at] = index, 1 - 2 * port
    return np.stack(rolled, axis=1), switch, sign


def offsets(shifts: Array, cubes: int) -> Array:
    """By position and port: how many cubes further on the link ends."""
    _, switch, sign = cube_steps()
    return np.asarray(shifts[switch] * sign % cubes)


def lengths(cable: int, circuit: int) -> Array:
    """By position and port. Circuits are the fuller links, so a search counts them as longer."""
    return np.where(cube_steps()[1] < 0, cable, circuit)
