"""Every figure of one slice's network."""

from fractions import Fraction
from functools import lru_cache
from math import ceil

import numpy as np

from tpuplan.model.progress import Progress, silent
from tpuplan.network.cuts import best_cut
from tpuplan.network.grid import Grid, LostCircuit
from tpuplan.network.torus import loads
from tpuplan.results.network import AllToAll, Bisection, Collectives, Network
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.shape import Shape, Twist, Wiring

_Traffic = tuple[int, float, Fraction | float, Fraction | float]  # diameter, hops, load, bound


@lru_cache(maxsize=256)
def network_of(
    shape: Shape,
    wiring: Wiring,
    twist: Twist,
    link_gb_per_s: float,
    lost: frozenset[LostCircuit] = frozenset(),
    progress: Progress = silent,
) -> Network:
    grid, chips = Grid(shape, twist, lost), shape.chips
    links, side = best_cut(grid)
    crossing = (chips // 2) ** 2  # the units that cross any bisection each way
    if lost:
        diameter, mean_hops, load, bound = _damaged(grid, crossing / max(links, 1), progress)
    else:
        diameter, mean_hops, load, bound = _torus(grid) if shape.is_torus else _mesh(shape)
    rate = link_gb_per_s * (chips - 1) / float(load) if load else 0.0
    return Network(
        shape,
        wiring,
        twist,
        link_gb_per_s,
        len(lost),
        diameter,
        mean_hops,
        loads.ring_lengths(shape, twist) if shape.is_torus else None,
        Bisection(
            links,
            ceil(crossing / load - 1e-9) if load else 0,
            links * link_gb_per_s,
            tuple((x, y, z) for x, y, z in grid.points[:, side].T.tolist()),
        ),
        AllToAll(float(load), float(bound), rate),
        _collectives(grid, link_gb_per_s, wraparound=True) if shape.is_torus else None,
        _collectives(grid, link_gb_per_s, wraparound=False),
    )


def _torus(grid: Grid) -> _Traffic:
    hops = loads.distances(grid)
    load, _ = loads.link_load(grid)
    return int(hops.max()), int(hops.sum()) / (len(hops) - 1), load, load


def _mesh(shape: Shape) -> _Traffic:
    """Routing axis by axis loads no link more than the cut across the longest axis forces."""
    points = np.indices(shape).reshape(3, -1)
    hops = np.abs(points[:, :, None] - points[:, None, :]).sum(axis=0)
    load = Fraction(shape.chips * max(shape), 4) if shape.chips > 1 else Fraction(0)
    return int(hops.max()), int(hops.sum()) / max(1, shape.chips * (shape.chips - 1)), load, load


def _damaged(grid: Grid, cut_bound: float, progress: Progress) -> _Traffic:
    from tpuplan.network.flows.balancing import load_bounds
    from tpuplan.network.flows.paths import Routes

    if not grid.fewest_links(wraparound=True) or not (routes := Routes(grid)).is_connected:
        raise BadValue(
            "bad-value", f"with these links down, {grid.shape} is cut in parts; fail fewer"
        )
    whole, weights = loads.link_load(Grid(grid.shape, grid.twist))
    return *routes.hops(), *load_bounds(routes, weights, max(float(whole), cut_bound), progress)


def _collectives(grid: Grid, link_gb_per_s: float, *, wraparound: bool) -> Collectives:
    """Every chip takes in all the others' parts, so the one with fewest links sets the pace."""
    chips = grid.shape.chips
    gather = grid.fewest_links(wraparound=wraparound) * link_gb_per_s * chips / max(1, chips - 1)
    return Collectives(all_reduce=gather / 2, all_gather=gather, reduce_scatter=gather)
