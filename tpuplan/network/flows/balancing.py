"""All-to-all load with links missing: a routing that exists, and a bound that none can beat.

Each round prices the links by how full they are, finds the cheapest paths from a batch of chips,
and shifts as much of their traffic onto those paths as helps. Any prices also prove a bound: the
cost of all cheapest paths, over the sum of the prices.
"""

from collections.abc import Sequence

import numpy as np

from tpuplan.model.progress import Progress, silent
from tpuplan.network.flows.paths import Paths
from tpuplan.topology.chip_graph import Floats
from tpuplan.topology.cube import Point

_MOST_ROUNDS = 2000
_WIDE_GAP = 0.1
_REBALANCINGS = 8  # a round; far cheaper than finding new paths
# A small case gets these many rounds whatever its gap, and then a few with an exact mix.
_SMALL_ROUNDS = 8
_EXACT_ROUNDS = 10
_SMALL_PAIRS = 64 * 128
_SMALL_CLASSES = 400
_LARGE = 2048  # sources


def promised_gap(chips: int) -> float:
    return 0.02 if chips <= 512 else 0.05


def load_bounds(
    paths: Paths,
    axis_weights: Point,
    known_bound: float,
    progress: Progress = silent,
    goal: float | None = None,
) -> tuple[float, float]:
    """An achieved link load and a lower bound, starting from the intact torus's weights."""
    random = np.random.default_rng(0)
    start = (np.array(axis_weights) / max(axis_weights) + 1e-3)[paths.axis]
    lower = max(known_bound, paths.bound(start))
    is_small = len(paths.sources) * paths.chips <= _SMALL_PAIRS and len(start) <= _SMALL_CLASSES
    batches = list(paths.sources[:, None]) if is_small else paths.batches()
    if is_large := len(paths.sources) >= _LARGE:  # there, nearly free links slow every search
        start = np.ones(len(start))
    mixes = [
        _TrafficSplit(paths.loads(b, start * random.uniform(1, 1.2, len(start)))) for b in batches
    ]
    load = np.sum([mix.routings[0] for mix in mixes], axis=0)
    upper, mean_prices = float(load.max()), np.zeros(len(start))
    goal = goal or promised_gap(paths.chips)
    history = [list(mix.routings) for mix in mixes]
    for done in range(1, _MOST_ROUNDS):
        gap = upper / lower - 1
        if gap < 1e-9 or (gap < 0.9 * goal and done > _SMALL_ROUNDS * is_small):
            break
        progress(min(1, goal / gap))
        # Blunt prices spread traffic quickly; sharp ones single out the fullest links.
        sharpness = min(1.5 / gap, 25 * done) / lower
        mean_prices *= 0.8
        for batch, mix, seen in zip(batches, mixes, history, strict=True):
            prices = _prices(load, sharpness)
            mean_prices += prices
            routing = paths.loads(batch, prices + 1e-9 / len(prices))
            mix.add(routing)
            mix.rebalance(load, sharpness)
            if is_small:
                seen.append(routing)
            elif is_large and load.max() < lower * (1 + 0.9 * goal):
                return float(load.max()), min(lower, float(load.max()))
        for mix in mixes * _REBALANCINGS:
            mix.rebalance(load, sharpness)
        upper = min(upper, float(load.max()))
        if done % 5 == 0:
            lower = max(lower, paths.bound(mean_prices + 1e-12))
            if gap > _WIDE_GAP:  # a wide gap keeps prices blunt, and those never find a bottleneck
                lower = max(lower, paths.bound(_prices(load, 25 * done / upper) + 1e-12))
    for _ in range(_EXACT_ROUNDS if is_small else 0):
        if upper < lower * (1 + 1e-9):
            break
        achieved, prices = _best_mix(history)
        upper, lower = min(upper, achieved), max(lower, paths.bound(prices))
        for batch, seen in zip(batches, history, strict=True):
            for blend in (0, 0.5):
                seen.append(paths.loads(batch, prices + blend * mean_prices / mean_prices.sum()))
    return upper, min(lower, upper)


def _best_mix(history: Sequence[Sequence[Floats]]) -> tuple[float, Floats]:
    """The least load of any mix of the routings that each batch has seen, and its prices."""
    from scipy.optimize import linprog

    routings = np.concatenate(history).T
    batch_of = np.repeat(np.eye(len(history)), [len(seen) for seen in history], axis=1)
    result = linprog(
        np.append(np.zeros(routings.shape[1]), 1),
        A_ub=np.column_stack([routings, -np.ones(len(routings))]),
        b_ub=np.zeros(len(routings)),
        A_eq=np.column_stack([batch_of, np.zeros(len(history))]),
        b_eq=np.ones(len(history)),
    )
    if result.x is None:
        return float("inf"), np.ones(len(routings))
    # The load is worked out again from the shares, so that no solver tolerance gets into it.
    shares = np.maximum(result.x[:-1], 0)
    load = routings @ (shares / (batch_of.T @ (batch_of @ shares)))
    return float(load.max()), np.abs(result.ineqlin.marginals) + 1e-12


class _TrafficSplit:
    """The routings that one batch of sources splits its traffic over, as loads and shares."""

    def __init__(self, routing: Floats) -> None:
        self.routings = routing[None, :]
        self.shares = np.ones(1)

    def add(self, routing: Floats) -> None:
        used = self.shares > 0
        self.routings = np.vstack([self.routings[used], routing])
        self.shares = np.append(self.shares[used], 0)

    def rebalance(self, load: Floats, sharpness: float) -> None:
        """Move traffic from the dearest routing in use to the cheapest, and update `load`."""
        prices = _prices(load, sharpness)
        costs = self.routings @ prices
        cheap, dear = costs.argmin(), np.where(self.shares > 0, costs, -np.inf).argmax()
        saving = costs[dear] - costs[cheap]
        if saving <= 0:
            return
        shift = self.routings[cheap] - self.routings[dear]
        # A Newton step on the soft maximum, cut short where a cheap link could fill up.
        curvature = sharpness * max(prices @ shift**2 - saving**2, 1e-12)
        rising = shift > 0
        headroom = (load.max() + 0.5 / sharpness - load[rising]) / shift[rising]
        step = min(saving / curvature, self.shares[dear], headroom.min(initial=1))
        self.shares[dear] -= step
        self.shares[cheap] += step
        load += step * shift


def _prices(load: Floats, sharpness: float) -> Floats:
    prices: Floats = np.exp(sharpness * (load - load.max()))
    return prices / float(prices.sum())
