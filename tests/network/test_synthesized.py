import json
import random
from dataclasses import replace
from math import gcd
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

import tpuplan
from tests.oracles import full_lp_load, graph_from_programs
from tests.support import allocate, ask, codes, pod, read, run_json, tables, write_fleet
from tools.wirings.search import entry_from, search_wiring
from tpuplan.fabric.programs import wire
from tpuplan.fabric.proof import prove
from tpuplan.network.any_wiring import any_wiring_lower_bound
from tpuplan.network.routing.router import route_by_class
from tpuplan.network.topology_search import topology_of
from tpuplan.network.torus.loads import link_load
from tpuplan.topology.catalogue import entry_for
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.cube import SWITCHES
from tpuplan.topology.recognition import recognise
from tpuplan.topology.shape import Shape, shapes_of
from tpuplan.topology.synthesized import Shifts, Synthesized
from tpuplan.topology.wiring import Wiring

SIZES = range(2, 145)


def links_of(cubes, shifts):
    chip = np.arange(64 * cubes).reshape(cubes, 4, 4, 4)
    pairs = []
    for axis in range(3):
        along = np.moveaxis(chip, axis + 1, 1)
        pairs.append((along[:, :3].ravel(), along[:, 1:].ravel()))
        for index, shift in enumerate(shifts[16 * axis : 16 * axis + 16]):
            line = along[:, :, index // 4, index % 4]
            pairs.append((line[:, 3], np.roll(line[:, 0], -shift)))
    starts, ends = map(np.concatenate, zip(*pairs, strict=True))
    return csr_array((np.ones(len(starts)), (starts, ends)), shape=(chip.size, chip.size))


def test_every_entry_has_its_stated_hops_and_outlives_any_one_switch():
    for cubes in SIZES:
        entry = entry_for(cubes)
        hops = shortest_path(
            links_of(cubes, entry.shifts), directed=False, unweighted=True, indices=range(64)
        )
        assert (hops.max(), hops.sum() / (hops.size - 64)) == pytest.approx(
            (entry.diameter, entry.mean_hops)
        )
        assert any_wiring_lower_bound(cubes) <= hops.sum() / 384 + 1e-9
        assert 0.99 * hops.sum() / 384 <= entry.bound <= entry.ideal <= entry.routed
        # The inside of a cube is in one piece, so the other shifts need only generate the ring.
        assert {gcd(cubes, *entry.shifts[:n], *entry.shifts[n + 1 :]) for n in range(48)} == {1}
        assert sorted(entry.order) == list(range(768))


@pytest.mark.parametrize(
    ("cubes", "target"), [(4, 161), (8, 376), (16, 855), (32, 1945), (64, 4380)]
)
def test_the_router_reaches_the_stated_load(cubes, target):
    entry = entry_for(cubes)
    graph = ChipGraph(Synthesized(Shape(4, 4, 4 * cubes), entry.shifts))
    assert route_by_class(graph, np.array(entry.order)).link_load == pytest.approx(
        entry.routed, rel=0.003
    )
    assert entry.routed <= target


def test_the_stated_ideal_brackets_the_linear_program():
    entry = entry_for(2)
    graph = nx.Graph(zip(*links_of(2, entry.shifts).nonzero(), strict=True))
    load = full_lp_load(graph, twin=lambda chip: (chip + 64) % 128)  # in the other cube
    assert entry.bound - 1e-6 <= load <= entry.ideal + 1e-6


def test_from_three_cubes_it_beats_the_ideal_of_every_twist():
    for cubes in SIZES[1:]:
        # No torus has more than 4 k^2 + 2 chips at k hops, and six links a chip share the hops.
        hops = np.repeat(np.arange(1, 30), 4 * np.arange(1, 30) ** 2 + 2)[: 64 * cubes - 1]
        if entry_for(cubes).routed >= hops.sum() / 6:
            twists = (topology_of(shape, Wiring.BEST) for shape in shapes_of(64 * cubes))
            assert entry_for(cubes).routed < min(link_load(torus)[0] for torus in twists)


def test_the_search_makes_the_catalogue():
    found = entry_from(*search_wiring(17))
    assert (found.shifts, found.order) == (entry_for(17).shifts, entry_for(17).order)


def test_the_limit_for_any_wiring():
    limits = [round(any_wiring_lower_bound(cubes), 1) for cubes in (1, 2, 3, 8, 64)]
    assert limits == [32, 70, 111.2, 354.8, 3850.3]


def test_it_is_wired_as_its_shifts_say_and_repaired_with_96_circuits():
    write_fleet(pod(cubes=7))
    [placed] = allocate(ask("a", "4x4x24_synthesized"))["slices"]
    assert "twist" not in placed
    for (_, switch), circuits in tables().items():
        shift = placed["shifts"][switch]
        assert circuits == {(i + 1, (i + shift) % 6 + 1, "a") for i in range(6)}
    shown = run_json("analyze --plan plan --slice a")
    graph = graph_from_programs(tables(), "a")
    assert shown["mean_hops"] == pytest.approx(nx.average_shortest_path_length(graph))
    side = {(cube + 1, *point) for cube, *point in shown["bisection"]["side"]}
    assert (len(side), nx.cut_size(graph, side)) == (192, shown["bisection"]["links"])
    write_fleet(pod(cubes=7), failed=["host east/c2/h1"])
    assert allocate()["slices"][0]["shifts"] == placed["shifts"]
    assert sum(len(change["add"]) for change in read("plan/changes.yaml")["switches"]) <= 96
    run_json("export hosts fleet.yaml plan --out hosts")
    assert "chips" not in json.loads(Path("hosts/a.json").read_text())["hosts"][0]


def test_the_proof_finds_a_fault_in_the_topology(monkeypatch):
    fleet = tpuplan.load_fleet(write_fleet(pod(cubes=3)))
    plan = tpuplan.allocate(fleet, [tpuplan.make_request("a", "4x4x12_synthesized")]).plan
    monkeypatch.setattr(Synthesized, "next_cubes", lambda self, switch: (1, 2, 0))
    wrong = replace(
        plan, programs=wire(fleet, [replace(s, topology=replace(s.topology)) for s in plan.slices])
    )
    assert "wrong-circuit" in {problem.code for problem in prove(fleet, wrong)}


def test_where_it_is_kept_out():
    write_fleet(pod("gke", 4, "tpu7x", managed="gke"))
    assert allocate(ask("a", "4x4x8", wiring="synthesized"), code=3)["slices"] == []
    for shape in ("4x4x4", "2x2x2", "4x4x580"):
        assert codes(run_json("analyze", shape, "--wiring synthesized", code=1)) == ["bad-wiring"]
    assert "synthesized" not in {row["wiring"] for row in run_json("shapes --chips 256")["rows"]}
    assert run_json("shapes --chips 256 --wiring synthesized")["rows"][0]["wiring"] == "synthesized"


@pytest.mark.parametrize("cubes", [3, 6, 12, 30])
@pytest.mark.parametrize("is_own", [True, False])
def test_it_is_recognised_in_any_order_of_cubes_with_circuits_missing(cubes, is_own):
    chance = random.Random(cubes)
    shifts = (
        entry_for(cubes).shifts if is_own else Shifts(chance.randrange(cubes) for _ in SWITCHES)
    )
    names = chance.sample([f"c{n}" for n in range(cubes)], cubes)
    following = {
        switch: {names[i]: names[(i + shift) % cubes] for i in range(cubes)}
        for switch, shift in shifts._asdict().items()
    }
    del following["y11"], following["x00"][names[1]]
    wiring, topology, order = recognise(sorted(names), following)
    assert (wiring, is_own and topology.shifts == shifts) == (Wiring.SYNTHESIZED, is_own)
    for switch, step in following.items():
        assert step.items() <= {
            (order[i], order[j]) for i, j in enumerate(topology.next_cubes(switch))
        }
