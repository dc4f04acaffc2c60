"""A link load that no way to set the switches can beat."""

import numpy as np

from tpuplan.topology.cube import CUBE_CHIPS, SIDES, SWITCHES, face_chip


def any_wiring_lower_bound(cubes: int) -> float:
    """Unroll the cubes into a tree, in which no two paths through the switches meet again.

    No wiring has more chips of one position within so many hops than that tree, nor more than it
    has cubes. That bounds the hops of all pairs, which the one-way links share between them.
    """
    points = np.indices((4, 4, 4)).reshape(3, -1).T
    apart = np.abs(points[:, None] - points).sum(axis=2)
    faces = np.array([face_chip(s, side) for s in SWITCHES for side in SIDES]) @ [16, 4, 1]
    other_end = np.arange(len(faces)) ^ 1
    # By hops: how many cubes are entered at each chip, and by each fibre, from each source.
    at_chip, by_fibre = [np.eye(CUBE_CHIPS)], [np.zeros((CUBE_CHIPS, len(faces)))]
    within, total = np.zeros((CUBE_CHIPS, CUBE_CHIPS)), 0.0
    while within.min() < cubes:
        reached = np.sum([count @ (apart == hops) for hops, count in enumerate(at_chip[::-1])], 0)
        within += reached
        total += np.maximum(cubes - within, 0).sum()
        by_fibre.append((reached[:, faces] - by_fibre[-1])[:, other_end])
        at_chip.append(by_fibre[-1] @ np.eye(CUBE_CHIPS)[faces])
    return float(total / (6 * CUBE_CHIPS))
