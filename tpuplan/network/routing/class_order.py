"""An order of one cube's channels, searched so that the routes which ascend it are short.

A class of channel is numbered `12 position + 2 port + vc`.
"""

import numpy as np

from tpuplan.network.compiled import Array, compiled
from tpuplan.network.routing.cube_steps import cube_steps, offsets

CLASSES = 768
MISSING = 50  # the length of a channel that may not be used
_UNREACHED = 200


def search_order(
    shifts: Array, cubes: int, length: Array, start: Array, moves: int, seed: int, vcs: int = 2
) -> Array:
    """Move one class past one that it can follow or lead to, and keep that unless routes grow."""
    reached, random = cube_steps()[0].ravel(), np.random.default_rng([seed, cubes])
    moved, port = random.integers(CLASSES, size=moves), random.integers(6, size=moves)
    after = 6 * reached[moved // 2] + port
    before = 6 * reached[6 * (moved // 12) + port] + (port ^ 1)
    passed = 2 * np.where(random.random(moves) < 0.5, after, before) + random.integers(
        2, size=moves
    )
    order, by_class = start.astype(np.int64), np.repeat(length.ravel(), 2)
    if vcs == 1:
        by_class[1::2] = MISSING
    _descend(reached, offsets(shifts, cubes).ravel(), by_class, cubes, order, moved, passed)
    return order


@compiled
def _descend(
    reached: Array,
    offset: Array,
    length: Array,
    cubes: int,
    order: Array,
    moved: Array,
    passed: Array,
) -> None:
    hops = np.empty((64, cubes * 64), np.uint8)
    cost = _ascending_sum(reached, offset, length, order, hops)
    for move in range(len(moved)):
        source, target = int(np.argmax(order == moved[move])), int(np.argmax(order == passed[move]))
        _shift(order, source, target)
        trial = _ascending_sum(reached, offset, length, order, hops)
        if trial <= cost:
            cost = trial
        else:
            _shift(order, target, source)


@compiled
def _shift(order: Array, source: int, target: int) -> None:
    step = 1 if target > source else -1
    for place in range(source, target, step):
        order[place], order[place + step] = order[place + step], order[place]


@compiled
def _ascending_sum(reached: Array, offset: Array, length: Array, order: Array, hops: Array) -> int:
    """One pass over the order, with a byte for each of one cube's 64 sources."""
    hops[:] = _UNREACHED
    for position in range(64):
        hops[position, position] = 0
    width = hops.shape[1]
    for channel in order:
        tail, head, cut = (
            hops[channel // 12],
            hops[reached[channel // 2]],
            64 * offset[channel // 2],
        )
        _relax(tail[: width - cut], head[cut:], length[channel])
        _relax(tail[width - cut :], head[:cut], length[channel])
    total = 0
    for position in range(64):
        row, part = hops[position], np.uint32(0)
        for index in range(width):
            part = np.uint32(part + row[index])
        total += int(part)
    return total


@compiled
def _relax(tail: Array, head: Array, length: int) -> None:
    for index in range(len(tail)):
        head[index] = min(head[index], np.uint8(tail[index] + np.uint8(length)))
