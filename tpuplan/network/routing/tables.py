"""The routing tables of a chip graph, beside its ideal load."""

from hashlib import sha256

import numpy as np

from tpuplan.model.progress import Progress
from tpuplan.network.routing.ports import neighbours
from tpuplan.network.routing.router import route
from tpuplan.results.network import AllToAll
from tpuplan.results.routes import MOST_VCS, Tables
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.chip_graph import ChipGraph

_MOST_CHIPS = 9216  # the largest pod's


def tables_of(graph: ChipGraph, ideal: AllToAll, vcs: int, progress: Progress) -> Tables:
    shape = graph.topology.shape
    if not 1 <= vcs <= MOST_VCS:
        raise BadValue("bad-value", f"the virtual channels run from 1 to {MOST_VCS}")
    if not shape.is_whole_cubes or shape.chips > _MOST_CHIPS:
        message = (
            f"{shape} cannot be routed; tables are for whole cubes, up to {_MOST_CHIPS:,} chips"
        )
        raise BadValue("unsupported", message)
    forest = route(graph, vcs, ideal.lower_bound, progress)
    return Tables(
        np.ascontiguousarray(forest.trees.T),
        vcs,
        forest.link_load,
        forest.mean_hops,
        min(ideal.link_load, forest.link_load),
        ideal.lower_bound,
        sha256(neighbours(graph).astype("<i4").tobytes()).hexdigest(),
    )
