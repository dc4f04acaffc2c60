"""Balanced cuts that follow the structure: slabs between parallel planes.

A plane wave that fits the torus gives every chip a phase. The chips in one half of its period are
a slab, and the slower the wave, the fewer links the slab's two faces cut. This finds the slanted
planes of a twisted torus, which general partitioners miss.
"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from tpuplan.network.grid import Grid, Ints
from tpuplan.topology.shape import NO_TWIST, standard_twist

_WAVES = 12
_SWEEPS = 100


def best_cut(grid: Grid) -> tuple[int, Ints]:
    """The fewest links found between two halves, and one half."""
    half = grid.shape.chips // 2
    if not half:
        return 0, np.arange(0)
    cuts = []
    for order in _orders(grid):
        links = _links_cut(grid, order, half)
        cuts.append((int(links.min()), np.roll(order, -int(links.argmin()))[:half]))
    if grid.twist not in (NO_TWIST, standard_twist(grid.shape)):
        cuts.append(_annealed(grid))
    links_cut, side = min(cuts, key=lambda cut: cut[0])
    return links_cut, np.sort(side)


def _annealed(grid: Grid) -> tuple[int, Ints]:
    """Some odd twists have a curved cut that beats every slab. Mix slow waves, then smooth them.

    Chips alternate like a chessboard, so all of one colour can choose their side at once. The half
    of them that are pulled hardest take this side, which keeps the cut balanced.
    """
    chips, random = grid.shape.chips, np.random.default_rng(0)
    tries = min(64, max(4, 2**16 // chips))
    phases = 2 * np.pi / chips * (_slow_waves(grid)[:8] @ grid.points)
    mixture = random.normal(size=(tries, 16)) * (random.random((tries, 16)) < 0.3)
    pull = mixture @ np.concatenate([np.cos(phases), np.sin(phases)])
    inside = (pull > np.median(pull, axis=1, keepdims=True)).T.astype(np.int8)
    around = np.concatenate([grid.ahead, np.argsort(grid.ahead, axis=1)])
    colours = [np.flatnonzero(grid.points.sum(axis=0) % 2 == colour) for colour in (0, 1)]
    for heat in np.linspace(3, 0.1, _SWEEPS):
        for colour in colours:
            pull = inside[around[:, colour]].sum(axis=0) + heat * random.random(
                (len(colour), tries)
            )
            middle = np.partition(pull, len(colour) // 2, axis=0)[len(colour) // 2]
            inside[colour] = pull >= middle
    links = (inside[grid.links[0]] != inside[grid.links[1]]).sum(axis=0)
    return int(links.min()), np.flatnonzero(inside[:, links.argmin()])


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
