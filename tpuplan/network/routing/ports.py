"""A slice in the numbering of the routing tables."""

import numpy as np

from tpuplan.network.compiled import Array
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.cube import CUBE_CHIPS


def neighbours(graph: ChipGraph) -> Array:
    """The chip behind each port of each chip, or -1."""
    x, y, z = graph.inside
    number = CUBE_CHIPS * graph.cube + 16 * x + 4 * y + z
    ahead = np.full((graph.chips, 6), -1, np.int32)
    for axis, present in enumerate(graph.present):
        starts, ends = number[present], number[graph.ahead[axis, present]]
        ahead[starts, 2 * axis], ahead[ends, 2 * axis + 1] = ends, starts
    return ahead
