from dataclasses import replace
from itertools import product
from pathlib import Path

import networkx as nx
import pytest

import tpuplan
from tests.oracles import graph_from_programs, torus_graph
from tests.support import (
    allocate,
    ask,
    codes,
    dump,
    fleet,
    pod,
    read,
    run_json,
    snapshot,
    tables,
    write_fleet,
)
from tpuplan.fabric.proof.lattice import residue
from tpuplan.model.circuit import Circuit
from tpuplan.topology.shape import Shape
from tpuplan.topology.twist import Twist

PUBLISHED = {
    "4x4x4": (6, 3.0476),
    "4x4x8": (8, 4.0315),
    "4x4x8_T": (6, 3.4646),
    "4x8x8": (10, 5.0196),
    "4x8x8_T": (6, 4.3294),
    "8x8x16": (16, 8.0078),
    "8x8x16_T": (12, 6.9756),
    "16x16x16": (24, 12.0029),
}


@pytest.mark.parametrize("shape", PUBLISHED)
def test_the_written_programs_give_the_published_hops(shape):
    write_fleet(pod(cubes=64))
    allocate(ask("s", shape))
    graph = graph_from_programs(tables(), "s")
    assert {degree for _, degree in graph.degree} == {6}
    for source in list(graph)[:: len(graph) // 7]:
        hops = nx.single_source_shortest_path_length(graph, source).values()
        assert (max(hops), round(sum(hops) / (len(graph) - 1), 4)) == PUBLISHED[shape]


@pytest.mark.parametrize("twist", [(0, 0, 0), (4, 0, 0), (4, 8, 4), (0, 4, 8)])
def test_the_verifiers_lattice_is_the_stated_torus(twist):
    shape = Shape(4, 8, 12)
    chip = {residue(shape, Twist(*twist), *point): point for point in product(*map(range, shape))}
    links = {
        frozenset(
            (
                point,
                chip[
                    residue(shape, Twist(*twist), *(p + (i == axis) for i, p in enumerate(point)))
                ],
            )
        )
        for point in chip.values()
        for axis in range(3)
    }
    assert links == set(map(frozenset, torus_graph(shape, twist).edges))


def test_any_single_changed_dropped_or_added_circuit_fails_without_the_digests():
    east = fleet(pod(cubes=8), failed=["link east/c6/y11+", "cube east/c7", "cube east/c8"])
    asked = [tpuplan.make_request("a", "4x8x8_T"), tpuplan.make_request("b", "4x4x8")]
    plan = replace(tpuplan.allocate(east, asked).plan, pods=(), digest=None)
    assert tpuplan.verify(east, plan).ok
    for switch in ("x00", "y11", "z33"):
        table = plan.programs["east"][switch]
        every = [Circuit(n, s, name) for n in range(1, 10) for s in range(1, 10) for name in "ab"]
        mutants = [(*table, circuit) for circuit in every]
        for index, old in enumerate(table):
            rest = table[:index] + table[index + 1 :]
            near = [c for c in every if sum(x != y for x, y in zip(c, old, strict=True)) == 1]
            mutants += [rest, *((*rest, circuit) for circuit in near)]
        for mutant in mutants:
            programs = {"east": {**plan.programs["east"], switch: mutant}}
            faults = tpuplan.verify(east, replace(plan, programs=programs)).problems
            assert any(f.switch == switch and f.port and f.slice for f in faults), mutant


@pytest.fixture
def planned():
    write_fleet(pod())
    allocate(ask("a", "4x4x8"), ask("b", "4x4x4"), ask("m", "2x2x1"))


def test_two_swapped_circuits_are_named_with_file_and_line(planned):
    path = Path("plan/switches/east/z12.yaml")
    program = read(path)
    first, *_, last = program["cross_connects"]
    first["south"], last["south"] = last["south"], first["south"]
    dump(path, program)
    found = [
        p
        for p in run_json("verify fleet.yaml plan", code=1)["problems"]
        if p["code"] == "joins-slices"
    ]
    assert [(p["file"], p["line"]) for p in found] == [(str(path), 5), (str(path), 7)]
    assert "edited" in codes(allocate(code=1))
    assert allocate(flags="--accept-edits")["circuit_changes"] == {
        "switches": 1,
        "removed": 2,
        "added": 2,
    }
    run_json("verify fleet.yaml plan")


def test_a_reformatted_folder_passes_and_keeps_its_bytes(planned):
    for path in Path("plan").rglob("*.yaml"):
        document = read(path)
        document.get("cross_connects", []).reverse()
        dump(path, document)
    before = snapshot()
    run_json("verify fleet.yaml plan")
    allocate(flags="--slice n=2x2x1")
    assert {name for name, data in snapshot().items() if data != before[name]} == {
        "history.jsonl",
        "plan.yaml",
        "changes.yaml",
    }


@pytest.mark.parametrize(
    "failure",
    [
        "host east/c1/h1",
        "chip east/c2/3.3.3",
        "cube east/c3",
        "link east/c2/x00-",
        "port east/y00/N3",
        "switch east/z30",
    ],
)
def test_a_failed_part_in_use_is_found(planned, failure):
    write_fleet(pod(), failed=[failure])
    assert "failed-part" in codes(run_json("verify fleet.yaml plan", code=1))


@pytest.mark.parametrize(
    ("index", "change", "code"),
    [
        (0, {"wiring": "twisted", "twist": {"xy": 0, "xz": 4, "yz": 4}}, "wrong-circuit"),
        (0, {"twist": {"xy": 0, "xz": 4, "yz": 4}}, "bad-slice"),
        (0, {"state": "degraded"}, "wrong-state"),
        (2, {"cubes": ["c2"]}, "chip-twice"),
        (2, {"origin": [1, 0, 0]}, "bad-origin"),
        (2, {"origin": [2, 0, 0]}, "edited"),
    ],
)
def test_an_edited_plan_fails(planned, index, change, code):
    plan = read("plan/plan.yaml")
    plan["slices"][index] |= change
    dump("plan/plan.yaml", plan)
    assert code in codes(run_json("verify fleet.yaml plan", code=1))


def test_a_missing_program_and_a_wrong_change_fail(planned):
    changes = read("plan/changes.yaml")
    changes["switches"][0]["add"][0]["south"] = 99
    dump("plan/changes.yaml", changes)
    assert codes(run_json("verify fleet.yaml plan", code=1)) == ["stale-changes"]
    Path("plan/switches/east/x00.yaml").unlink()
    assert codes(run_json("verify fleet.yaml plan", code=1)) == ["missing-program"]
