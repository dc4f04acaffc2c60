"""Balanced cuts that follow the structure: slabs between parallel planes.

A plane wave that fits the torus gives every chip a phase. The chips in one half of its period are
a slab, and the slower the wave, the fewer links the slab's two faces cut. This finds the slanted
planes of a twisted torus, which general partitioners miss.
"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from tpuplan.network.grid import Grid, Ints

_WAVES = 12


def best_cut(grid: Grid) -> tuple[int, Ints]:
    """The fewest links found between two halves, and one half."""
    half = grid.shape.chips // 2
    if not half:
        return 0, np.arange(0)
    best = None
    for order in _orders(grid):
        links = _links_cut(grid, order, half)
        if best is None or links.min() < best[0]:
            best = int(links.min()), np.sort(np.roll(order, -int(links.argmin()))[:half])
    assert best is not None
    return best


def _orders(grid: Grid) -> Iterator[Ints]:
    """Ways to put the chips on a circle, so that any half of the circle is a slab."""
    for axes in permutations(grid.points):
        yield np.lexsort(axes)
    if grid.shape.is_torus:
        for wave in _slow_waves(grid):
            phase = wave @ grid.points % grid.shape.chips
            # The chips of one phase may have to be split, and then the direction matters.
            for axis in grid.points:
                yield np.lexsort((axis, phase))


def _slow_waves(grid: Grid) -> Ints:
    """The steps of phase along each axis, in 1/chips of a period, of the slowest waves that fit."""
    (x, y, z), (xy, xz, yz), chips = grid.shape, grid.twist, grid.shape.chips
    i, j, k = grid.points
    along_z = k * x * y
    along_y = j * x * z + k * x * yz
    along_x = i * y * z + k * y * xz + (j * z + k * yz) * xy
    waves: Ints = (np.stack([along_x, along_y, along_z], axis=1) + chips // 2) % chips - chips // 2
    return waves[np.argsort(np.abs(waves).sum(axis=1), kind="stable")[1 : _WAVES + 1]]


def _links_cut(grid: Grid, order: Ints, size: int) -> Ints:
    """For each start on the circle, the links that leave the next `size` chips."""
    chips = len(order)
    place = np.empty_like(order)
    place[order] = np.arange(chips)
    a, b = (place[end] for end in grid.links)
    change = np.zeros(chips, dtype=np.int64)
    # As the window moves on by one, a chip leaves it and another enters; their links flip.
    for end, other in ((a, b), (b, a)):
        other_stays = (other - end) % chips < size
        np.add.at(change, end, np.where(other_stays, 1, -1))
        other_is_in = (end - other) % chips < size
        np.add.at(change, (end - size) % chips, np.where(other_is_in, -1, 1))
    first = np.count_nonzero((a < size) != (b < size))
    return np.cumsum(np.concatenate([[first], change[:-1]]))
