from itertools import combinations, product
from random import Random

import networkx as nx
import numpy as np
import pytest

from tests.oracles import full_lp_load, graph_from_programs, one_source_lp_load, torus_graph
from tests.support import allocate, ask, codes, pod, run_json, tables, write_fleet
from tpuplan.network.analysis import network_of
from tpuplan.network.cuts import _links_cut, best_cut
from tpuplan.network.torus import loads
from tpuplan.network.torus.best_twist import best_twist
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring

# Diameter, mean hops, link load, best known bisection, flow bound.
PUBLISHED = {
    "4x4x4": (6, 3.0476, 32, 32, 32),
    "4x4x8": (8, 4.0315, 128, 32, 32),
    "4x4x8_T": (6, 3.4646, 73.333, 64, 56),
    "4x8x8": (10, 5.0196, 256, 64, 64),
    "4x8x8_T": (6, 4.3294, 184, 128, 90),
    "8x8x16": (16, 8.0078, 2048, 128, 128),
    "8x8x16_T": (12, 6.9756, 1189.333, 256, 221),
    "16x16x16": (24, 12.0029, 8192, 512, 512),
}


@pytest.mark.parametrize("shape", PUBLISHED)
def test_the_reference_figures(shape):
    found = run_json("analyze", shape)
    cut, load = found["bisection"], found["all_to_all"]["link_load"]
    figures = (
        found["diameter"],
        round(found["mean_hops"], 4),
        round(load, 3),
        cut["links"],
        cut["lower_bound"],
    )
    assert figures == PUBLISHED[shape]
    assert cut["exact"] == ("_T" not in shape)
    assert found["all_to_all"]["gb_per_s_per_chip"] == pytest.approx(
        50 * (found["chips"] - 1) / load
    )


@pytest.mark.parametrize(
    ("case", "load"), [("4x4x4 --fail x00", 33.032), ("4x4x8 --fail z00", 136.533)]
)
def test_the_reference_loads_with_a_switch_down(case, load):
    found = run_json("analyze", case)["all_to_all"]
    assert (round(found["lower_bound"], 3), round(found["link_load"], 3)) == (load, load)


@pytest.mark.parametrize(
    ("shape", "load", "gain"),
    [
        ("4x4x12", 129.333, 2.23),
        ("4x4x16", 188.667, 2.71),
        ("4x8x16", 476, 2.15),
        ("12x16x16", 5203.44, 1.18),
        ("8x8x8", 512, 1),
        ("4x4x8", 73.333, 1.75),
        ("4x8x8", 184, 1.39),
    ],
)
def test_the_best_twists(shape, load, gain):
    found = run_json("analyze", shape, "--wiring best")
    best, regular = found["all_to_all"]["link_load"], found["others"][0]["all_to_all"]["link_load"]
    assert (round(best, 3), round(regular / best, 2)) == (load, gain)
    assert shape != "8x8x8" or found["diameter"] == 10


@pytest.mark.parametrize(
    "shape", [(4, 4, 4), (4, 8, 12), (8, 8, 8), (4, 4, 24), (8, 12, 12), (4, 12, 16)]
)
def test_pruning_and_mirror_images_lose_no_twist(shape):
    def merit(twist):
        grid = Torus(Shape(*shape), Twist(*twist))
        return loads.link_load(grid)[0], loads.distances(grid).sum(), twist

    every = product(range(0, shape[1], 4), range(0, shape[2], 4), range(0, shape[2], 4))
    assert best_twist(Shape(*shape)) == min(every, key=merit)


@pytest.mark.parametrize("seed", range(12))
def test_any_twist_against_networkx_and_a_linear_program(seed):
    random = Random(seed)
    shape = Shape(*random.choice([(4, 4, 12), (4, 8, 8), (4, 8, 12), (4, 4, 20)]))
    twist = Twist(*(random.randrange(0, length, 4) for length in (shape.y, shape.z, shape.z)))
    graph, found = torus_graph(shape, twist), network_of(Wiring.BEST, Torus(shape, twist), 50)
    hops = nx.single_source_shortest_path_length(graph, (1, 2, 3)).values()
    assert (found.diameter, found.mean_hops) == (max(hops), sum(hops) / (shape.chips - 1))
    assert found.all_to_all.link_load == pytest.approx(one_source_lp_load(shape, twist))
    assert len(set(found.bisection.side)) == shape.chips // 2
    assert (
        found.bisection.links
        == nx.cut_size(graph, found.bisection.side)
        >= found.bisection.lower_bound
    )
    along_x = nx.Graph((a, b) for a, b in graph.edges if a[0] != b[0])
    assert found.rings[0] == len(nx.node_connected_component(along_x, (0, 0, 0)))


@pytest.mark.parametrize("shape", [(1, 2, 1), (2, 2, 1), (2, 2, 2), (2, 2, 4), (2, 4, 4)])
def test_meshes_against_brute_force(shape):
    graph, found = nx.grid_graph(shape), run_json("analyze", "x".join(map(str, shape)))
    assert found["diameter"] == nx.diameter(graph)
    assert found["mean_hops"] == pytest.approx(nx.average_shortest_path_length(graph))
    assert found["all_to_all"]["link_load"] == pytest.approx(full_lp_load(graph))
    assert found["bisection"]["exact"]
    if len(graph) <= 16:
        halves = combinations(graph, len(graph) // 2)
        assert found["bisection"]["links"] == min(nx.cut_size(graph, half) for half in halves)


def test_a_planned_slice_has_its_real_missing_links():
    write_fleet(pod(cubes=4, generation="v5p"))
    allocate(ask("a", "4x4x12", wiring="best"), ask("one", "4x4x4"))
    links = [f"link east/{end}" for end in ("c1/z00+", "c2/x12-", "c4/x00+", "c4/y00+", "c4/z00+")]
    write_fleet(pod(cubes=4, generation="v5p"), failed=links)
    assert allocate()["slices"][0]["twist"] == {"xy": 0, "xz": 4, "yz": 4}
    for name, missing in (("a", 2), ("one", 3)):
        found, graph = (
            run_json("analyze --plan plan --slice", name),
            graph_from_programs(tables(), name),
        )
        assert (found["missing_links"], found["link_gb_per_s"]) == (missing, 100)
        assert found["mean_hops"] == pytest.approx(nx.average_shortest_path_length(graph))
        lower, upper = found["all_to_all"]["lower_bound"], found["all_to_all"]["link_load"]
        assert upper <= 1.02 * lower
    assert lower - 1e-4 <= full_lp_load(graph) <= upper + 1e-4


def test_a_curved_cut_beats_the_slabs_of_best_4x4x16():
    found = run_json("analyze 4x4x16 --wiring best")["bisection"]
    assert (
        found["links"]
        == nx.cut_size(torus_graph((4, 4, 16), (0, 4, 8)), set(map(tuple, found["side"])))
        <= 112
    )


def test_wraparound_doubles_the_all_reduce():
    rates = run_json("analyze 8x8x8")["collectives_gb_per_s"]
    assert rates["with_wraparound"]["all_reduce"] == pytest.approx(6 * 50 * 512 / (2 * 511))
    assert rates["with_wraparound"]["all_reduce"] == 2 * rates["without_wraparound"]["all_reduce"]


def test_a_slice_cut_in_two_is_refused():
    every_z = " ".join(f"--fail z{u}{v}" for u in range(4) for v in range(4))
    assert codes(run_json("analyze 4x4x8", every_z, code=1)) == ["bad-value"]


def test_allocate_shows_each_slices_rates():
    write_fleet(pod())
    figures = allocate(ask("a", "4x4x8_T"))["figures"][0]
    assert figures["bisection_gb_per_s"] == 64 * 50
    assert figures["all_to_all_gb_per_s_per_chip"] == pytest.approx(50 * 127 * 3 / 220)


def test_a_failed_switch_counts_only_in_the_slices_own_pod():
    write_fleet(pod(), pod("west"))
    allocate(ask("s", "4x4x8", pods=["west"]))
    line = "analyze --plan plan --slice s --fail"
    lost = [run_json(line, where)["missing_links"] for where in ("x00", "WEST/x00", "east/x00")]
    assert lost == [2, 2, 0]
    for where, code in (("nosuch/x00", "unknown-pod"), ("west/c1/x00", "bad-address")):
        assert codes(run_json(line, where, code=1)) == [code]


@pytest.mark.parametrize("twist", [(0, 0, 0), (4, 4, 0), (0, 4, 8)])
def test_a_cut_that_meets_the_bound_is_the_one_that_the_whole_search_finds(twist):
    torus = Torus(Shape(4, 8, 12), Twist(*twist))
    graph = ChipGraph(torus)
    links, side = best_cut(graph)
    found = network_of(Wiring.BEST, torus, 1.0).bisection
    assert (found.links, found.side) == (links, tuple(map(tuple, graph.points[:, side].T.tolist())))


def test_the_links_counted_for_each_window_are_those_that_leave_it():
    graph = ChipGraph(Torus(Shape(4, 4, 8), Twist(0, 4, 4)))
    order, links = Random(0).sample(range(128), 128), list(zip(*graph.links, strict=True))
    windows = (set((order + order)[start : start + 64]) for start in range(128))
    leaving = [sum((a in window) != (b in window) for a, b in links) for window in windows]
    assert _links_cut(graph, np.array(order), 64).tolist() == leaving
