"""Every figure of one slice's network."""

from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import TYPE_CHECKING

import numpy as np

from tpuplan.model import limits
from tpuplan.model.progress import Progress, silent
from tpuplan.network.cuts import best_cut
from tpuplan.network.torus import loads
from tpuplan.results.network import AllToAll, Bisection, Collectives, Network
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.base import Topology
from tpuplan.topology.catalogue import entry_of
from tpuplan.topology.chip_graph import ChipGraph, LostCircuit
from tpuplan.topology.cube import CUBE_CHIPS
from tpuplan.topology.mesh import Mesh
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.wiring import Wiring

if TYPE_CHECKING:
    from tpuplan.network.flows.paths import Paths

_PAIRS_WORTH_COMPILING = 768**2

_Traffic = tuple[int, float, Fraction | float, Fraction | float]  # diameter, hops, load, bound


@lru_cache(maxsize=256)
def network_of(
    wiring: Wiring,
    topology: Topology,
    link_gb_per_s: float,
    lost: frozenset[LostCircuit] = frozenset(),
    progress: Progress = silent,
) -> Network:
    graph, chips = ChipGraph(topology, lost), topology.shape.chips
    if lost and chips > limits.DAMAGED_CHIPS:
        raise BadValue(
            "limit",
            f"with links down, {topology.shape} is over the limit of {limits.DAMAGED_CHIPS:,} "
            "chips; take a smaller shape",
        )
    crossing = (chips // 2) ** 2  # the units that cross any bisection each way
    traffic = None if lost and not isinstance(topology, Mesh) else _known_traffic(topology)
    # A whole torus's load is exact, and no cut is narrower than that load allows.
    narrowest = ceil(crossing / traffic[2]) if traffic and isinstance(topology, Torus) else 0
    links, side = best_cut(graph, narrowest)
    traffic = traffic or any_graph(graph, crossing / max(links, 1), progress)
    diameter, mean_hops, load, bound = traffic
    rate = link_gb_per_s * (chips - 1) / float(load) if load else 0.0
    places = np.vstack([graph.cube, graph.inside]) if graph.points is None else graph.points
    is_wired = topology.shape.is_whole_cubes
    return Network(
        wiring,
        topology,
        link_gb_per_s,
        len(lost),
        diameter,
        mean_hops,
        Bisection(
            links,
            ceil(crossing / load - 1e-9) if load else 0,
            links * link_gb_per_s,
            tuple(map(tuple, places[:, side].T.tolist())),
        ),
        AllToAll(float(load), float(bound), rate),
        _collectives(graph, link_gb_per_s, wraparound=True) if is_wired else None,
        _collectives(graph, link_gb_per_s, wraparound=False),
    )


def _known_traffic(topology: Topology) -> _Traffic | None:
    """Of a whole slice, where it takes no search."""
    if isinstance(topology, Mesh):
        return _mesh(topology.shape)
    if isinstance(topology, Torus):
        return _torus(topology)
    entry = entry_of(topology)
    return (entry.diameter, entry.mean_hops, entry.ideal, entry.bound) if entry else None


def _torus(torus: Torus) -> _Traffic:
    hops = loads.distances(torus)
    load, _ = loads.link_load(torus)
    return int(hops.max()), int(hops.sum()) / (len(hops) - 1), load, load


def _mesh(shape: Shape) -> _Traffic:
    """Routing axis by axis loads no link more than the cut across the longest axis forces."""
    points = np.indices(shape).reshape(3, -1)
    hops = np.abs(points[:, :, None] - points[:, None, :]).sum(axis=0)
    load = Fraction(shape.chips * max(shape), 4) if shape.chips > 1 else Fraction(0)
    return int(hops.max()), int(hops.sum()) / max(1, shape.chips * (shape.chips - 1)), load, load


def any_graph(
    graph: ChipGraph, cut_bound: float, progress: Progress, goal: float | None = None
) -> _Traffic:
    from tpuplan.network.flows.balancing import load_bounds  # SciPy is slow to load

    topology = graph.topology
    if not graph.fewest_links(wraparound=True) or not (paths := _paths_over(graph)).is_connected:
        raise BadValue(
            "bad-value", f"with these links down, {topology.shape} is cut in parts; fail fewer"
        )
    whole, weights = loads.link_load(topology) if isinstance(topology, Torus) else (0, (1, 1, 1))
    return *paths.hops(), *load_bounds(paths, weights, max(float(whole), cut_bound), progress, goal)


def _collectives(graph: ChipGraph, link_gb_per_s: float, *, wraparound: bool) -> Collectives:
    """Every chip takes in all the others' parts, so the one with fewest links sets the pace."""
    chips = graph.chips
    gather = graph.fewest_links(wraparound=wraparound) * link_gb_per_s * chips / max(1, chips - 1)
    return Collectives(all_reduce=gather / 2, all_gather=gather, reduce_scatter=gather)


def _paths_over(graph: ChipGraph) -> "Paths":
    from tpuplan.network.flows.paths import Paths

    sources = CUBE_CHIPS if graph.is_alike_in_every_cube else graph.chips
    if graph.topology.has_axes and sources * graph.chips < _PAIRS_WORTH_COMPILING:
        return Paths(graph)
    from tpuplan.network.flows.compiled_paths import CompiledPaths

    return CompiledPaths(graph)
