"""Orders of all the channels. Routes that only ascend one cannot wait for each other in a circle.

An order is first an array of keys, `[chip, port, vc]`.
"""

from collections.abc import Sequence

import numpy as np

from tpuplan.network.compiled import Array


def ranks(keys: Array, ahead: Array) -> Array:
    """By chip and code. The width is a power of two, for the sake of the inner loop."""
    chips, _, vcs = keys.shape
    places = np.empty(keys.size, np.int32)
    places[np.argsort(keys, axis=None, kind="stable")] = np.arange(keys.size)
    rank = np.full((chips, 1 << (vcs - 1).bit_length(), 8), -1, np.int32)
    exists = (ahead >= 0)[:, :, None]
    rank[:, :vcs, :6] = np.where(exists, places.reshape(keys.shape), -1).transpose(0, 2, 1)
    return rank.reshape(chips, -1)


def along_rings(intact: Array, ahead: Array, axes_by_vc: Sequence[Sequence[int]]) -> Array:
    """By VC, then by axis, then along each ring. Every other VC starts half a ring further on."""
    chips = len(intact)
    keys = np.empty((chips, 6, len(axes_by_vc)), np.int64)
    for axis in range(3):
        position, length = _ring_positions(intact[:, 2 * axis].tolist(), ahead[:, 2 * axis] < 0)
        for vc, axes in enumerate(axes_by_vc):
            stage, shifted = 3 * vc + axes.index(axis), position + vc % 2 * (length // 2)
            keys[:, 2 * axis, vc] = stage * chips + shifted % length
            keys[:, 2 * axis + 1, vc] = stage * chips + -shifted % length
    return keys


def _ring_positions(following: list[int], is_cut: Array) -> tuple[Array, Array]:
    """A ring that has lost a link starts there, as no route goes on through it anyway."""
    position, length = np.full(len(following), -1), np.ones(len(following), np.int64)
    for start in [*(following[chip] for chip in np.flatnonzero(is_cut)), *range(len(following))]:
        if position[start] < 0:
            ring = [start]
            while following[ring[-1]] != start:
                ring.append(following[ring[-1]])
            position[ring], length[ring] = np.arange(len(ring)), len(ring)
    return position, length


def up_then_down(ahead: Array, vcs: int) -> Array:
    """Towards chip 0, and then away from it. This connects any slice that is in one piece."""
    height, queue = np.full(len(ahead), -1), [0]
    height[0] = 0
    for chip in queue:
        for other in ahead[chip]:
            if other >= 0 and height[other] < 0:
                height[other] = len(queue)
                queue.append(other)
    own = height[:, None]
    keys = np.where(height[ahead] < own, -own, own + 1)
    return keys[:, :, None] + 3 * len(ahead) * np.arange(vcs)
