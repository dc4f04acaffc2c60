"""Layouts in which each slice keeps to its own pods or blocks, so that the chance is exact.

A planner that may move slices between pods does at least as well on the same hardware.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from heapq import heapify, heapreplace
from math import exp, log, prod

from tpuplan.capacity.availability import slice_counts
from tpuplan.capacity.availability.distribution import ZERO, Distribution, binomial, fewest
from tpuplan.model import limits
from tpuplan.model.reliability import Availability
from tpuplan.results.sizing import Layout

_MOST_CUBES = limits.CUBES
_POD_SIZES_TRIED = 12
_SMALL_DEMAND = 512  # cubes; up to here every size of pod is tried
Counts = Mapping[int, int]  # how many slices of each number of cubes


def cubes_in(demand: Counts) -> int:
    return sum(size * count for size, count in demand.items())


@dataclass
class Dedicated:
    max_cubes: int
    parts: Availability
    resilient: bool

    def __post_init__(self) -> None:
        self.cube_up = slice_counts.cube_chance((0, 0), self.parts, self.resilient)
        self.pod_up = slice_counts.pod_chance(
            slice_counts.new_pod(0, self.max_cubes), self.parts, self.resilient
        )

    def switched(self, demand: Counts, confidence: float) -> Layout | None:
        if not demand:
            return Layout((), 1)
        sizes = sorted(demand, reverse=True)
        layouts = []
        # The largest sizes may need whole spare pods; the rest share pods and their spares.
        for apart in sorted({0, 1, len(sizes)}):
            rest = {size: demand[size] for size in sizes[apart:]}
            each = confidence ** (1 / (apart + bool(rest)))
            layout: Layout | None = Layout((), 1)
            for size in sizes[:apart]:
                layout = _joined(layout, self._pool(size, demand[size], each))
            if layout and rest:
                layout = _joined(layout, self._shared(rest, confidence / layout.probability))
            layouts.append(layout)
        return smallest(layouts)

    def static(self, demand: Counts, confidence: float) -> Layout | None:
        """Spares are whole blocks, each of one size."""

        def chance(size: int, blocks: int) -> float:
            return binomial(blocks, self.cube_up**size).at_least(demand[size])

        def blocks_for(size: int, target: float) -> int | None:
            return fewest(lambda n: chance(size, n) >= target, demand[size], _MOST_CUBES // size)

        def gain(size: int) -> float:
            return log(chance(size, blocks[size] + 1) / chance(size, blocks[size])) / size

        blocks = {size: blocks_for(size, confidence) or 0 for size in demand}
        if not all(blocks.values()):
            return None
        while (overall := prod(chance(size, n) for size, n in blocks.items())) < confidence:
            size = max(blocks, key=gain)
            blocks[size] += 1 + blocks[size] // 1000
            if cubes_in(blocks) > _MOST_CUBES:
                return None
        for size in sorted(blocks, reverse=True):  # the last block may have made others needless
            others = overall / chance(size, blocks[size])
            blocks[size] = min(blocks[size], blocks_for(size, confidence / others) or blocks[size])
            overall = others * chance(size, blocks[size])
        return Layout(tuple(_packed(blocks, self.max_cubes)), overall)

    def _pool(self, size: int, count: int, confidence: float) -> Layout | None:
        """Equal pods for slices of one size, any of which may run in any pod."""

        def slices_in(cubes: int) -> Distribution:
            return binomial(cubes, self.cube_up).only_with(self.pod_up).scaled(per=size)

        def layout_with(cubes: int) -> Layout | None:
            running, pod = ZERO, slices_in(cubes)
            if pod.mean * limits.PODS < count:
                return None
            pods = 0
            while (grown := running + pod).at_least(count) < confidence:
                running, pods = grown, pods + 1
                if pods == limits.PODS:
                    return None
            last = (
                fewest(
                    lambda n: (running + slices_in(n)).at_least(count) >= confidence, size, cubes
                )
                or cubes
            )
            return Layout((*[cubes] * pods, last), (running + slices_in(last)).at_least(count))

        by_yield = sorted(range(size, self.max_cubes + 1), key=lambda n: -slices_in(n).mean / n)
        tried = by_yield if size * count <= _SMALL_DEMAND else by_yield[:_POD_SIZES_TRIED]
        return smallest(map(layout_with, {*tried, self.max_cubes}))

    def _shared(self, demand: Counts, confidence: float) -> Layout | None:
        """Each slice has its own pod, and each pod its own spares."""
        limits_tried = range(max(demand), self.max_cubes + 1)
        packings = {tuple(_packed(demand, most)) for most in limits_tried}
        packings |= {tuple(_spread(demand, len(loads))) for loads in packings}
        return smallest(self._with_spares(loads, confidence) for loads in sorted(packings))

    def _with_spares(self, loads: tuple[int, ...], confidence: float) -> Layout | None:
        @cache
        def chance(load: int, cubes: int) -> float:
            return self.pod_up * binomial(cubes, self.cube_up).at_least(load)

        def offer(pod: int) -> tuple[float, int]:
            """The gain of one more spare, negated. Gains fall, so the largest is best."""
            load, now = loads[pod], cubes[pod]
            is_full = now == self.max_cubes
            return 0 if is_full else log(chance(load, now) / chance(load, now + 1)), pod

        def least_cubes(load: int) -> int:
            return fewest(lambda n: chance(load, n) >= confidence, load, self.max_cubes) or 0

        start = {load: least_cubes(load) for load in set(loads)}
        if not all(start.values()):
            return None
        cubes = [start[load] for load in loads]
        overall = sum(log(chance(load, start[load])) for load in loads)
        offers = list(map(offer, range(len(loads))))
        heapify(offers)
        while overall < log(confidence):
            loss, pod = offers[0]
            if loss >= 0:
                return None
            cubes[pod] += 1
            overall -= loss
            heapreplace(offers, offer(pod))
        return Layout(tuple(cubes), exp(overall))


def _packed(demand: Counts, most: int) -> list[int]:
    """The loads of pods that are filled one by one, the largest slices first."""
    left, loads = dict(sorted(demand.items(), reverse=True)), []
    while any(left.values()):
        load = 0
        for size, count in left.items():
            taken = min(count, (most - load) // size)
            left[size] -= taken
            load += size * taken
        loads.append(load)
    return loads


def _spread(demand: Counts, pods: int) -> list[int]:
    """The loads of so many pods, made as even as is easy."""
    loads = [0] * pods
    for size in sorted(demand, reverse=True):
        for _ in range(demand[size]):
            heapreplace(loads, loads[0] + size)
    return sorted(filter(None, loads))


def _joined(first: Layout | None, second: Layout | None) -> Layout | None:
    return first + second if first and second else None


def smallest(layouts: Iterable[Layout | None]) -> Layout | None:
    return min(filter(None, layouts), key=lambda x: (x.cubes, x.pods, -x.probability), default=None)
