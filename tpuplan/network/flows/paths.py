"""Cheapest paths over a chip graph."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from tpuplan.topology.chip_graph import ChipGraph, Floats, Ints
from tpuplan.topology.cube import EDGE

_BATCHES, _MOST_BATCHES = 8, 64
_BATCH_CHIPS = 32


class Paths:
    """Distances and link loads, with what symmetry is left taken out.

    If only whole switches are lost, every cube looks the same: one cube's chips stand for all the
    sources, and links in the same place of any cube are one class with one load.
    """

    def __init__(self, chip_graph: ChipGraph) -> None:
        self.chips = chips = chip_graph.chips
        a, b = chip_graph.links
        self.axis = np.nonzero(chip_graph.present)[0]
        if chip_graph.is_alike_in_every_cube:
            self.sources = np.flatnonzero(chip_graph.cube == 0)
            place = np.ravel_multi_index(
                (self.axis, *chip_graph.inside[:, a]), (3, EDGE, EDGE, EDGE)
            )
        else:
            self.sources, place = np.arange(chips), np.arange(len(a))
        _, firsts, classes = np.unique(place, return_index=True, return_inverse=True)
        self.axis = self.axis[firsts]
        starts, ends = np.concatenate([a, b]), np.concatenate([b, a])
        self.graph = csr_array((np.tile(classes + 1.0, 2), (starts, ends)), shape=(chips, chips))
        self.arc_class = self.graph.data.astype(np.int64) - 1
        degree = np.diff(self.graph.indptr)
        slots = self.graph.indptr[:-1, None] + np.minimum(np.arange(6), degree[:, None] - 1)
        self.neighbours, self.class_to = self.graph.indices[slots], self.arc_class[slots]

    @property
    def is_connected(self) -> bool:
        return bool(connected_components(self.graph)[0] == 1)

    def batches(self) -> list[Ints]:
        mixed = np.random.default_rng(0).permutation(self.sources)
        count = min(_MOST_BATCHES, ceil(len(mixed) / _BATCH_CHIPS))
        return np.array_split(mixed, max(_BATCHES, count))

    def costs(self, prices: Floats) -> Iterator[Floats]:
        self.graph.data = prices[self.arc_class]
        for batch in self.batches():
            yield dijkstra(self.graph, indices=batch)

    def hops(self) -> tuple[int, float]:
        """The diameter, and the mean."""
        found = [(cost.max(), cost.sum()) for cost in self.costs(np.ones(len(self.axis)))]
        pairs = len(self.sources) * (self.chips - 1)
        return int(max(most for most, _ in found)), float(sum(total for _, total in found) / pairs)

    def bound(self, prices: Floats) -> float:
        return float(sum(cost.sum() for cost in self.costs(prices)) / (2 * prices.sum()))

    def loads(self, sources: Ints, prices: Floats) -> Floats:
        """Each class's one-way load. Replies retrace the paths, so both ways carry the mean."""
        self.graph.data = prices[self.arc_class]
        parent = dijkstra(self.graph, indices=sources, return_predecessors=True)[1]
        size = parent.size
        above = np.where(parent < 0, size, parent + self.chips * np.arange(len(sources))[:, None])
        above = np.append(above.ravel(), size)
        below = np.ones(size + 1)
        while above.min() < size:  # the size of every subtree, by doubling
            below += np.bincount(above, below, size + 1)
            above = above[above]
        slot = (self.neighbours == parent[:, :, None]).argmax(axis=2)
        used = self.class_to[np.arange(self.chips), slot].ravel()
        carried = below[:size] * (parent.ravel() >= 0)
        return np.bincount(used, carried, len(prices)) / 2
