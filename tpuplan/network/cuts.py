"""Balanced cuts that follow the structure: slabs between parallel planes.

A plane wave that fits the torus gives every chip a phase. The chips in one half of its period are
a slab, and the slower the wave, the fewer links the slab's two faces cut. This finds the slanted
planes of a twisted torus, which general partitioners miss.
"""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from tpuplan.topology.chip_graph import ChipGraph, Ints
from tpuplan.topology.cube import CUBE_CHIPS
from tpuplan.topology.torus import Torus

_SWEEPS = 100


def best_cut(graph: ChipGraph, bound: int = 0) -> tuple[int, Ints]:
    """The fewest links found between two halves, and one half. No cut has fewer than `bound`."""
    half = graph.chips // 2
    if not half:
        return 0, np.arange(0)
    phases = slow_phases(graph.topology) if isinstance(graph.topology, Torus) else None
    if graph.points is None:
        phases = _cube_phases(graph)
    cuts = []
    for order in _orders(graph, phases):
        links = _links_cut(graph, order, half)
        cuts.append((int(links.min()), np.roll(order, -int(links.argmin()))[:half]))
        if cuts[-1][0] <= bound:
            return cuts[-1][0], np.sort(cuts[-1][1])
    if phases is not None and graph.topology.needs_routing_support:
        cuts.append(_annealed(graph, phases))
    links_cut, side = min(cuts, key=lambda cut: cut[0])
    return links_cut, np.sort(side)


def _cube_phases(graph: ChipGraph) -> Ints:
    """With no axes, the waves run round the list of cubes. The slowest turn least at a circuit."""
    cubes = graph.topology.shape.cubes
    turns, (a, b) = np.arange(1, cubes + 7) % cubes, graph.links
    steps = np.bincount((graph.cube[b] - graph.cube[a]) % cubes, minlength=cubes)
    agreement = np.cos(2 * np.pi / cubes * np.outer(turns, np.arange(cubes))) @ steps
    turns = turns[np.argsort(-np.where(turns, agreement.round(6), -np.inf), kind="stable")[:8]]
    return np.outer(turns, graph.cube * CUBE_CHIPS)


def _annealed(graph: ChipGraph, slow: Ints) -> tuple[int, Ints]:
    """Some odd twists have a curved cut that beats every slab. Mix slow waves, then smooth them.

    Chips alternate like a chessboard, so all of one colour can choose their side at once. The half
    of them that are pulled hardest take this side, which keeps the cut balanced.
    """
    chips, random = graph.chips, np.random.default_rng(0)
    tries = min(64, max(4, 2**16 // chips))
    phases = 2 * np.pi / chips * slow[:8]
    mixture = random.normal(size=(tries, 16)) * (random.random((tries, 16)) < 0.3)
    pull = mixture @ np.concatenate([np.cos(phases), np.sin(phases)])
    inside = (pull > np.median(pull, axis=1, keepdims=True)).T.astype(np.int8)
    around = np.concatenate([graph.ahead, np.argsort(graph.ahead, axis=1)])
    colours = [np.flatnonzero(graph.inside.sum(axis=0) % 2 == colour) for colour in (0, 1)]
    for heat in np.linspace(3, 0.1, _SWEEPS):
        for colour in colours:
            pull = inside[around[:, colour]].sum(axis=0) + heat * random.random(
                (len(colour), tries)
            )
            middle = np.partition(pull, len(colour) // 2, axis=0)[len(colour) // 2]
            inside[colour] = pull >= middle
    links = (inside[graph.links[0]] != inside[graph.links[1]]).sum(axis=0)
    return int(links.min()), np.flatnonzero(inside[:, links.argmin()])


def _orders(graph: ChipGraph, phases: Ints | None) -> Iterator[Ints]:
    """Ways to put the chips on a circle, so that any half of the circle is a slab."""
    if graph.points is None:
        yield np.arange(graph.chips)
        yield from (np.argsort(place, kind="stable") for place in graph.inside)
        yield from (
            np.argsort(p % graph.chips, kind="stable") for p in (() if phases is None else phases)
        )
        return
    for axes in permutations(graph.points):
        yield np.lexsort(axes)
    for phase in () if phases is None else phases % graph.chips:
        # The chips of one phase may have to be split, and then the direction matters.
        for axis in graph.points:
            yield np.lexsort((axis, phase))


def _links_cut(graph: ChipGraph, order: Ints, size: int) -> Ints:
    """For each start on the circle, the links that leave the next `size` chips."""
    chips = len(order)
    place = np.empty_like(order)
    place[order] = np.arange(chips)
    a, b = (place[end] for end in graph.links)
    # As the window moves on by one, a chip leaves it and another enters; their links flip.
    ahead = (b - a) % chips
    ends, gaps = np.concatenate([a, b]), np.concatenate([ahead, chips - ahead])
    degree = np.bincount(ends, minlength=chips)
    stay = np.bincount(ends[gaps < size], minlength=chips)
    are_in = np.bincount(ends[gaps > chips - size], minlength=chips)
    change = 2 * stay - degree + np.roll(degree - 2 * are_in, -size)
    first = np.count_nonzero((a < size) != (b < size))
    return np.cumsum(np.concatenate([[first], change[:-1]]))


_WAVES = 12


def slow_phases(torus: Torus) -> Ints:
    """For each of the slowest waves, every chip's phase, in 1/chips of a period."""
    (x, y, z), (xy, xz, yz), chips = torus.shape, torus.twist, torus.shape.chips
    i, j, k = points = np.indices(torus.shape).reshape(3, -1)
    along_z = k * x * y
    along_y = j * x * z + k * x * yz
    along_x = i * y * z + k * y * xz + (j * z + k * yz) * xy
    waves = (np.stack([along_x, along_y, along_z], axis=1) + chips // 2) % chips - chips // 2
    slowest = waves[np.argsort(np.abs(waves).sum(axis=1), kind="stable")[1 : _WAVES + 1]]
    phases: Ints = slowest @ points
    return phases
