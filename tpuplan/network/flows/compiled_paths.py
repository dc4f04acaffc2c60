"""Cheapest paths for large slices, where compiled code repays its start-up."""

import numpy as np

from tpuplan.network.compiled import Array, compiled, count_bits, in_lanes
from tpuplan.network.flows.paths import Paths
from tpuplan.topology.chip_graph import Floats, Ints


class CompiledPaths(Paths):
    def hops(self) -> tuple[int, float]:
        found = in_lanes(lambda lane: _hops(self.neighbours, self.sources[lane::2].copy()), 2)
        pairs = len(self.sources) * (self.chips - 1)
        return max(most for most, _ in found), sum(total for _, total in found) / pairs

    def bound(self, prices: Floats) -> float:
        return float(self.loads(self.sources, prices) @ prices / prices.sum())

    def loads(self, sources: Ints, prices: Floats) -> Floats:
        length = prices[self.class_to]

        def lane_loads(lane: int) -> Array:
            load = np.zeros(len(prices))
            _add_loads(self.neighbours, self.class_to, length, sources[lane::2].copy(), load)
            return load

        first, second = in_lanes(lane_loads, 2)
        return np.asarray((first + second) / 2)


@compiled
def _hops(neighbours: Array, sources: Array) -> tuple[int, int]:
    """Breadth first from 64 sources at once, with a bit for each."""
    chips, most, total = len(neighbours), 0, 0
    for start in range(0, len(sources), 64):
        batch, within = sources[start : start + 64], np.zeros(chips, np.uint64)
        for bit in range(len(batch)):
            within[batch[bit]] = np.uint64(1) << np.uint64(bit)
        lacking, hops = len(batch) * (chips - 1), 0
        while lacking:
            total, hops, last = total + lacking, hops + 1, within.copy()
            lacking = len(batch) * chips
            for chip in range(chips):
                for slot in range(6):
                    within[chip] |= last[neighbours[chip, slot]]
                lacking -= count_bits(within[chip])
        most = max(most, hops)
    return most, total


@compiled
def _add_loads(
    neighbours: Array, classes: Array, length: Array, sources: Array, load: Array
) -> None:
    """Chips are looked at again whenever they get cheaper. On these graphs that beats a heap."""
    chips = len(neighbours)
    cost, is_queued = np.empty(chips), np.zeros(chips, np.bool_)
    work = np.empty((5, chips), np.int32)
    parent, used, size, waiting, queue = work[0], work[1], work[2], work[3], work[4]
    for source in sources:
        cost[:] = np.inf
        cost[source], queue[0], head, tail, count = 0, source, 0, 1, 1
        while count:
            chip = queue[head]
            head, count, is_queued[chip] = (head + 1) * (head + 1 < chips), count - 1, False
            for slot in range(6):
                other, trial = neighbours[chip, slot], cost[chip] + length[chip, slot]
                if trial < cost[other]:
                    cost[other], parent[other], used[other] = trial, chip, classes[chip, slot]
                    if not is_queued[other]:
                        is_queued[other], queue[tail] = True, other
                        tail, count = (tail + 1) * (tail + 1 < chips), count + 1
        size[:], waiting[:], parent[source] = 1, 0, source
        for chip in range(chips):
            waiting[parent[chip]] += 1
        found = 0
        for chip in range(chips):
            queue[found] = chip
            found += waiting[chip] == 0
        for index in range(chips - 1):  # leaves first
            chip = queue[index]
            load[used[chip]] += size[chip]
            size[parent[chip]] += size[chip]
            waiting[parent[chip]] -= 1
            queue[found] = parent[chip]
            found += waiting[parent[chip]] == 0
