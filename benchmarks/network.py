"""The network analysis, against networkx, the full linear program and METIS."""

from collections.abc import Iterator

import networkx as nx
import pymetis

from benchmarks.harness import Bench, Row, in_process
from tests.oracles import full_lp_load, torus_graph
from tpuplan.network.analysis import network_of
from tpuplan.network.cuts import best_cut
from tpuplan.network.topology_search import topology_of
from tpuplan.network.torus import loads
from tpuplan.topology.chip_graph import ChipGraph, switches_lost
from tpuplan.topology.shape import Shape, shapes_of
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring


def rows(bench: Bench) -> Iterator[Row]:
    pod, graph = Shape(16, 16, 16), torus_graph((16, 16, 16))
    ours = in_process(lambda: loads.distances(Torus(pod, Twist())), 5)
    theirs = in_process(lambda: nx.average_shortest_path_length(graph))
    yield _faster("hops of 16x16x16, against networkx", ours, theirs, 100)
    small, twist = Shape(4, 4, 8), Twist(0, 4, 4)
    ours = in_process(lambda: loads.link_load(Torus(small, twist)), 5)
    theirs = in_process(lambda: full_lp_load(torus_graph(small, twist)))
    yield _faster("link load of twisted 4x4x8, against the full LP", ours, theirs, 1000)
    yield _cuts()
    shapes = [f"{x}x{y}x32" for x in (4, 16, 24, 28, 32) for y in (28, 32) if x <= y]
    runs = {shape: bench.run("analyze", shape, "--wiring", "best", repeats=1) for shape in shapes}
    slowest = max(runs, key=lambda shape: runs[shape].seconds)
    yield bench.row(
        f"`analyze --wiring best`, slowest of {len(runs)} large shapes", runs[slowest], 10
    )
    for shape, wiring in (
        (Shape(8, 8, 8), Wiring.REGULAR),
        (Shape(4, 8, 16), Wiring.BEST),
        (pod, Wiring.REGULAR),
    ):
        yield _damaged(shape, wiring, "a switch", switches_lost(Torus(shape), ["z00"]))
        yield _damaged(shape, wiring, "two links", frozenset([(0, "x00"), (3, "z11")]))


def _faster(case: str, ours: float, theirs: float, target: int) -> Row:
    measured = f"{theirs / ours:,.0f}x ({ours * 1000:.1f} ms, {theirs:.0f} s)"
    return Row(case, measured, f"{target:,}x", theirs / ours >= target)


def _cuts() -> Row:
    sizes = (64, 128, 192, 256, 384, 512, 768, 1024, 2048)
    tori = [wiring for wiring in Wiring if wiring is not Wiring.SYNTHESIZED]
    forms = {topology_of(s, w) for chips in sizes for s in shapes_of(chips) for w in tori}
    ratios = [_metis(torus.shape, torus.twist) / best_cut(ChipGraph(torus))[0] for torus in forms]
    measured = f"better in {sum(r > 1 for r in ratios)}, worse in {sum(r < 1 for r in ratios)}"
    return Row(
        f"{len(forms)} cuts, against METIS's best of ten", measured, "none worse", min(ratios) >= 1
    )


def _metis(shape: Shape, twist: Twist) -> float:
    """METIS's least cut among those of its ten that are true halves."""
    graph = nx.convert_node_labels_to_integers(torus_graph(shape, twist))
    adjacency = [list(graph[chip]) for chip in range(len(graph))]
    runs = (
        pymetis.part_graph(2, adjacency, options=pymetis.Options(seed=s, ufactor=1))
        for s in range(10)
    )
    return min((cut for cut, sides in runs if 2 * sum(sides) == len(graph)), default=float("inf"))


def _damaged(shape: Shape, wiring: Wiring, what: str, lost: frozenset[tuple[int, str]]) -> Row:
    arguments = wiring, topology_of(shape, wiring), 50, lost
    seconds = in_process(lambda: network_of(*arguments))
    found = network_of(*arguments).all_to_all
    gap, target = found.link_load / found.lower_bound - 1, 0.02 if shape.chips <= 512 else 0.05
    case = f"gap of the load, {wiring} {shape}, {what} down"
    return Row(case, f"{gap:.1%} in {seconds:.1f} s", f"{target:.0%}", gap <= target)
