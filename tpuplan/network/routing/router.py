"""Routing tables for a slice: choose an order of the channels, and balance the routes under it."""

from collections.abc import Iterator
from itertools import permutations, product
from math import ceil

import numpy as np

from tpuplan.model.progress import Progress, silent
from tpuplan.network.compiled import Array
from tpuplan.network.routing.annealing import Forest, balanced_forest
from tpuplan.network.routing.class_order import MISSING, search_order
from tpuplan.network.routing.cube_steps import cube_steps, lengths
from tpuplan.network.routing.orders import along_rings, up_then_down
from tpuplan.network.routing.ports import neighbours
from tpuplan.topology.catalogue import entry_for
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.cube import CUBE_CHIPS, SWITCHES
from tpuplan.topology.synthesized import Synthesized


def route(graph: ChipGraph, vcs: int, ideal: float, progress: Progress = silent) -> Forest:
    """The slice must be in one piece. More orders are tried if one ends far above `ideal`."""
    ahead, chips = neighbours(graph), graph.chips
    if isinstance(graph.topology, Synthesized):
        orders: Iterator[Array] = iter(())
        for order in _class_orders(graph, graph.topology, vcs):
            if not graph.is_alike_in_every_cube:
                keys, sweeps = _keys(order, chips, vcs), _sweeps(chips)
                forest = balanced_forest(ahead, keys, sweeps, 0, progress)
            elif forest := route_by_class(graph, order, vcs, progress):
                cubes = range(chips // CUBE_CHIPS)
                trees = np.concatenate([np.roll(forest.trees, CUBE_CHIPS * c, 1) for c in cubes])
                forest = Forest(trees, forest.link_load, forest.mean_hops)
            if forest:
                return forest
    else:
        orders = _ring_orders(graph, ahead, vcs)
    enough = max(ideal + 1, ideal * (1.018 if chips <= 1024 and not graph.lost else 1.045))
    found: list[Forest] = []
    for keys in orders:
        sweeps = _sweeps(chips) * (1 + bool(found))
        found += filter(None, [balanced_forest(ahead, keys, sweeps, ceil(ideal), progress)])
        tries = 1 if vcs == 1 or chips > 4096 else 2 if chips > 1024 else 5
        if found and (found[-1].link_load <= enough or len(found) == tries):
            break
    if not found:
        keys = up_then_down(ahead, vcs)
        found += filter(None, [balanced_forest(ahead, keys, _sweeps(chips), 0, progress)])
    return min(found, key=lambda forest: forest.link_load)


def route_by_class(
    graph: ChipGraph, order: Array, vcs: int = 2, progress: Progress = silent
) -> Forest | None:
    """The trees of one cube's chips, for a wiring that looks the same from every cube."""
    keys, sweeps = _keys(order, graph.chips, vcs), min(400, max(50, 200_000 // graph.chips))
    return balanced_forest(neighbours(graph), keys, sweeps, 0, progress, one_cube=True)


def _sweeps(chips: int) -> int:
    return min(300, max(30, 36_000 // chips))


def _keys(order: Array, chips: int, vcs: int) -> Array:
    return np.tile(
        np.argsort(order).reshape(CUBE_CHIPS, 6, 2)[:, :, :vcs], (chips // CUBE_CHIPS, 1, 1)
    )


def _class_orders(graph: ChipGraph, topology: Synthesized, vcs: int) -> Iterator[Array]:
    """The catalogue's, and then ones that are searched for without the switches that are harmed."""
    entry, cubes = entry_for(topology.shape.cubes), topology.shape.cubes
    order, harmed = np.array(entry.order), sorted({switch for _, switch in graph.lost})
    is_as_searched = entry.shifts == topology.shifts and vcs > 1
    if is_as_searched and not (harmed and graph.is_alike_in_every_cube):
        yield order
    is_down = np.isin(cube_steps()[1], list(map(SWITCHES.index, harmed)))
    length = np.where(is_down, MISSING, lengths(2, 5) if cubes >= 40 else lengths(1, 2))
    for seed, moves in enumerate((8_000, 30_000, 100_000)[vcs == 1 :]):
        order = search_order(np.array(topology.shifts), cubes, length, order, moves, seed, vcs)
        yield order


def _ring_orders(graph: ChipGraph, ahead: Array, vcs: int) -> Iterator[Array]:
    """A way round a lost link needs a side step before its axis, and another after it."""
    if not graph.topology.has_axes:
        return
    intact = neighbours(ChipGraph(graph.topology))
    harm = [np.count_nonzero(~present) for present in graph.present]
    worst_last = tuple(sorted(range(3), key=harm.__getitem__))
    plain, mirrored = ((0, 1, 2), (0, 1, 2)), (worst_last, worst_last[::-1])
    first = [mirrored, plain] if graph.lost else [plain, mirrored]
    both_ways = [(axes, axes[::-1]) for axes in permutations(range(3))]
    pairs = [*first, *both_ways, *product(permutations(range(3)), repeat=2)]
    for axes in dict.fromkeys((pair * vcs)[:vcs] for pair in pairs):
        yield along_rings(intact, ahead, axes)
