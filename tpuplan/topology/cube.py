"""The inside of a cube, and the switches that its faces reach.

Chips are numbered so that every aligned block, hosts included, is a run of numbers. A set of a
cube's chips is then a 64-bit mask.
"""

from functools import lru_cache
from typing import Literal

Point = tuple[int, int, int]
Side = Literal["+", "-"]

EDGE = 4
CUBE_CHIPS = 64
CUBE_HOSTS = 16
HOST_CHIPS = 4
WHOLE_CUBE = (1 << CUBE_CHIPS) - 1
AXES = "xyz"
SIDES: tuple[Side, Side] = ("+", "-")
PORT_LETTER = {"+": "N", "-": "S"}
SWITCHES = tuple(f"{axis}{u}{v}" for axis in AXES for u in range(EDGE) for v in range(EDGE))

# The block of level n has 2**n chips, and is half of the next.
BLOCKS: tuple[Point, ...] = ((1, 1, 1), (1, 2, 1), (2, 2, 1), (2, 2, 2), (2, 2, 4), (2, 4, 4))
LEVELS = range(len(BLOCKS))


def chip_number(point: Point) -> int:
    x, y, z = point
    return y % 2 + 2 * (x % 2) + 4 * z + 16 * (y // 2) + 32 * (x // 2)


def chip_point(number: int) -> Point:
    return (
        (number >> 1 & 1) + 2 * (number >> 5),
        (number & 1) + 2 * (number >> 4 & 1),
        number >> 2 & 3,
    )


def host_number(point: Point) -> int:
    return 1 + chip_number(point) // HOST_CHIPS


def block_mask(first: int, chips: int) -> int:
    return ((1 << chips) - 1) << first


def host_mask(host: int) -> int:
    return block_mask((host - 1) * HOST_CHIPS, HOST_CHIPS)


@lru_cache(maxsize=1 << 16)
def free_blocks(free: int) -> tuple[tuple[int, int], ...]:
    """The largest aligned blocks, short of the whole cube, in a mask: (chips, first chip)."""
    blocks = []
    for level in reversed(LEVELS):
        chips = 1 << level
        for first in range(0, CUBE_CHIPS, chips):
            mask = block_mask(first, chips)
            if free & mask == mask:
                blocks.append((chips, first))
                free &= ~mask
    return tuple(sorted(blocks))


def switch_axis(switch: str) -> int:
    return AXES.index(switch[0])


def face_chip(switch: str, side: Side) -> Point:
    """The chip of a cube whose fibre on that side goes to the switch."""
    point = [int(switch[1]), int(switch[2])]
    point.insert(switch_axis(switch), EDGE - 1 if side == "+" else 0)
    return point[0], point[1], point[2]
