"""What each way of dealing with slow workers costs and buys, by seeded sampling."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil

import numpy as np
from numpy.typing import NDArray

from tpuplan.results.stragglers import StragglerPolicy

Times = NDArray[np.float64]
Sampler = Callable[[np.random.Generator, tuple[int, ...]], Times]

_DRAWS_AT_ONCE = 2_000_000


def modelled(share: float, slowdown: float, jitter: float) -> Sampler:
    """Log-normal times, and a share of workers that are slower by a factor."""

    def sample(random: np.random.Generator, shape: tuple[int, ...]) -> Times:
        return random.lognormal(0, jitter, shape) * np.where(
            random.random(shape) < share, slowdown, 1
        )

    return sample


def measured(times: Sequence[float]) -> Sampler:
    scaled = np.array(sorted(times)) / np.median(times)
    return lambda random, shape: random.choice(scaled, shape)


def decoded_at(times: Times) -> Times:
    """When peeling can finish each square group, whose last row and column are parity.

    Take the missing blocks as edges between rows and columns. Peeling removes leaves, so it works
    exactly when they hold no cycle. From the slowest down, the block that closes one is needed.
    """
    groups, side, _ = times.shape
    flat, each = times.reshape(groups, -1), np.arange(groups)
    component = np.tile(np.arange(2 * side), (groups, 1))
    needed = np.zeros(groups)
    for block in np.argsort(-flat, axis=1).T[: 2 * side]:
        row, column = component[each, block // side], component[each, side + block % side]
        needed = np.maximum(needed, np.where(row == column, flat[each, block], 0))
        component = np.where(component == row[:, None], column[:, None], component)
    return needed


def policies(
    workers: int, sample: Sampler, speculate_at: float, sides: Sequence[int], trials: int, seed: int
) -> Iterator[StragglerPolicy]:
    def timed(
        name: str, side: int | None, extra: int, finish: Callable[[np.random.Generator, int], Times]
    ) -> StragglerPolicy:
        # A group that is far larger than the job takes memory for all its cells.
        width = max(workers, _cells(workers, side) // 4 if side else 0)
        random, batch = np.random.default_rng(seed), max(1, _DRAWS_AT_ONCE // width)
        ends = np.concatenate(
            [finish(random, min(batch, trials - done)) for done in range(0, trials, batch)]
        )
        return StragglerPolicy(
            name, side, float(ends.mean()), float(np.quantile(ends, 0.99)), extra / workers
        )

    awaited = max(1, ceil(round(speculate_at * workers, 9)))

    def wait(random: np.random.Generator, count: int) -> Times:
        return np.asarray(sample(random, (count, workers)).max(axis=1))

    def speculate(random: np.random.Generator, count: int) -> Times:
        first = np.sort(sample(random, (count, workers)))
        again = first[:, awaited - 1, None] + sample(random, first.shape)
        return np.asarray(np.minimum(first, again).max(axis=1))

    def code(layout: NDArray[np.bool_], random: np.random.Generator, count: int) -> Times:
        times = sample(random, (count, *layout.shape)) * layout
        return np.asarray(
            decoded_at(times.reshape(-1, *layout.shape[1:])).reshape(count, -1).max(axis=1)
        )

    yield timed("wait", None, 0, wait)
    yield timed("speculate", None, workers - awaited, speculate)
    for side in sides:
        layout = _layout(workers, side)
        yield timed("code", side, int(layout.sum()) - workers, partial(code, layout))


def draws_a_trial(workers: int, sides: Sequence[int]) -> int:
    return 3 * workers + sum(_cells(workers, side) for side in sides)


def _cells(workers: int, side: int) -> int:
    return ceil(workers / side**2) * (side + 1) ** 2


def _layout(workers: int, side: int) -> NDArray[np.bool_]:
    """Which cells of each group have a worker. The last group may be short of blocks."""
    groups = ceil(workers / side**2)
    cells = np.ones((groups, side + 1, side + 1), dtype=bool)
    blocks = (np.arange(groups * side**2) < workers).reshape(groups, side, side)
    cells[:, :side, :side] = blocks
    cells[:, :side, side], cells[:, side, :side] = blocks.any(axis=2), blocks.any(axis=1)
    return cells


def recommended(options: Sequence[StragglerPolicy], most_extra: float) -> StragglerPolicy:
    """Of those within the budget and within 2% of the best mean, the one that needs least."""
    affordable = [policy for policy in options if policy.extra_capacity <= most_extra + 1e-12]
    best = min(policy.mean for policy in affordable)
    return min((p for p in affordable if p.mean <= 1.02 * best), key=lambda p: p.extra_capacity)
