"""Plane waves that fit a torus. The chips in one half of a wave's period are a slab."""

import numpy as np

from tpuplan.topology.chip_graph import Ints
from tpuplan.topology.torus import Torus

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
