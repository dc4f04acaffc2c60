"""Trees for one order of the channels, balanced until the fullest link is as empty as it gets."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from tpuplan.model.progress import Progress
from tpuplan.network.compiled import Array, in_lanes
from tpuplan.network.routing.orders import ranks
from tpuplan.network.routing.trees import add_loads, improve, plant
from tpuplan.topology.cube import CUBE_CHIPS

_TWO_LANES_FROM = 1024  # destinations
_BATCH = 16


@dataclass(frozen=True)
class Forest:
    trees: Array  # by destination, and then by chip
    link_load: int
    mean_hops: float


def balanced_forest(
    ahead: Array,
    keys: Array,
    sweeps: int,
    goal: float,
    progress: Progress,
    *,
    one_cube: bool = False,
) -> Forest | None:
    """None if the order does not connect every pair. It stops early at `goal`.

    With `one_cube`, all cubes route alike: one's chips stand for all the destinations, and links in
    the same place of any cube share a counter.
    """
    chips, rank = len(ahead), ranks(keys, ahead)
    roots = np.arange(CUBE_CHIPS if one_cube else chips)
    link = (np.arange(6 * chips, dtype=np.int32) % np.int32(6 * len(roots))).reshape(chips, 6)
    descending = np.argsort(-rank, axis=None, kind="stable")[: np.count_nonzero(rank >= 0)]
    trees, load = np.empty((len(roots), chips), np.uint8), np.zeros(6 * len(roots), np.int64)
    if not plant(ahead, rank, descending, roots, trees):
        return None
    add_loads(ahead, link, roots, trees, load)
    best, pairs = None, len(roots) * (chips - 1)
    # Soft prices spread the traffic and keep routes short; sharp ones single out the fullest links.
    shares = np.geomspace(0.1, 1 / 600, sweeps) if one_cube else np.geomspace(0.4, 1 / 100, sweeps)
    for sweep, share in enumerate(shares):
        _sweep(
            ahead, link, rank, roots, trees, load, max(0.4, share * load.max()), 7919 * sweep + 1
        )
        if best is None or (load.max(), load.sum() / pairs) < (best.link_load, best.mean_hops):
            best = Forest(trees.copy(), int(load.max()), int(load.sum()) / pairs)
        progress((sweep + 1) / sweeps)
        if best.link_load <= goal and 3 * sweep >= sweeps:  # by then the routes are short too
            break
    return best


def _sweep(
    ahead: Array,
    link: Array,
    rank: Array,
    roots: Array,
    trees: Array,
    load: Array,
    softness: float,
    seed: int,
) -> None:
    if len(roots) < _TWO_LANES_FROM:
        improve(ahead, link, rank, roots, trees, load, softness, seed)
        return

    def change(start: int, lane: int) -> Array:
        first, own = start + lane * (len(roots) // 2), load.copy()
        batch = slice(first, first + _BATCH)
        improve(ahead, link, rank, roots[batch], trees[batch], own, softness, seed + 2 * first)
        return own - load

    for start in range(0, len(roots) // 2, _BATCH):
        load[:] += sum(in_lanes(partial(change, start), 2))
