"""Each fault that the proof finds has its code and its place, and names the parts at fault."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

import tpuplan
from tests.support import (
    allocate,
    ask,
    codes,
    cubes,
    dump,
    fleet,
    pod,
    read,
    run_json,
    write,
    write_fleet,
)

REQUESTS = (
    ask("ring", "4x4x12", cubes=["east/c5", "east/c2", "east/c3"]),
    ask("one", "4x4x4", cubes=["east/c4"]),
    ask("small", "2x2x1", cubes=["east/c6"]),
)
Z12 = [(2, 3, "ring"), (3, 5, "ring"), (4, 4, "one"), (5, 2, "ring")]
EAST = pod(cubes=6)


@pytest.fixture
def folder():
    write_fleet(EAST)
    allocate(*REQUESTS)


@pytest.fixture
def plan(folder):
    return tpuplan.load_plan("plan")


def with_z12(plan, circuits):
    circuit = type(plan.programs["east"]["z12"][0])
    table = tuple(circuit(*each) for each in circuits)
    return replace(plan, programs={"east": {**plan.programs["east"], "z12": table}})


def found(inventory, plan):
    problems = tpuplan.verify(inventory, plan).problems
    return [(p.code, p.pod, p.slice) for p in problems], " ".join(p.message for p in problems)


@pytest.mark.parametrize(
    ("extra", "code", "words"),
    [
        ((9, 1, "ring"), "stray-circuit", "port N9"),
        ((1, 9, "ring"), "stray-circuit", "port S9"),
        ((1, 6, "ring"), "stray-circuit", "reaches c1"),
        ((2, 6, "ring"), "stray-circuit", "reaches c6"),
        ((2, 4, "ring"), "joins-slices", "c2 of slice ring to c4 of slice one"),
        ((2, 5, "ring"), "wrong-circuit", "must reach c3, S3"),
        ((2, 3, "one"), "wrong-label", "belongs to slice ring"),
    ],
)
def test_a_wrong_circuit_says_what_is_wrong_with_it(plan, extra, code, words):
    problems = tpuplan.verify(fleet(EAST), with_z12(plan, [*Z12, extra])).problems
    (problem,) = (p for p in problems if p.code != "port-twice")
    assert (problem.code, problem.pod, problem.switch) == (code, "east", "z12")
    assert (problem.port, problem.slice) == (f"N{extra[0]}", extra[2])
    assert f"N{extra[0]}-S{extra[1]}" in problem.message and words in problem.message


def test_the_port_that_a_wrong_circuit_must_reach_follows_a_patch(plan):
    patched = fleet(EAST | {"patches": [{"link": "c3/z12-", "port": 131}]})
    _, text = found(patched, with_z12(plan, [(2, 5, "ring"), *Z12[2:]]))
    assert "must reach c3, S131" in text


def test_a_port_that_is_used_twice_is_given_with_both_circuits(plan):
    problems = tpuplan.verify(fleet(EAST), with_z12(plan, [*Z12, (9, 4, "ring")])).problems
    (problem,) = (p for p in problems if p.code == "port-twice")
    assert (problem.port, problem.slice) == ("S4", "ring")
    assert "N4-S4" in problem.message and "N9-S4" in problem.message


def test_a_cube_that_moved_is_given_with_both_ports(plan):
    first = tpuplan.verify(fleet(pod(cubes=cubes(6, c6={"port": 11}))), plan).problems[0]
    assert (first.code, first.pod) == ("cabling-changed", "east")
    assert re.search(r"east/c6\b.* 6\b.* 11\b", first.message)


def test_a_missing_circuit_is_given_by_its_ports_and_cubes(plan):
    faults, text = found(fleet(EAST), with_z12(plan, Z12[:-1]))
    assert faults == [("missing-circuit", "east", "ring")]
    assert "N5-S2" in text and "from c5 to c2" in text


def test_a_circuit_that_must_be_left_out_cannot_go_elsewhere(folder):
    east = fleet(EAST, failed=["link east/c3/z12-"])
    plan = tpuplan.allocate(east, previous=tpuplan.load_plan("plan")).plan
    faults, _ = found(east, with_z12(plan, [(2, 2, "ring"), *Z12[1:3]]))
    assert faults == [
        ("wrong-circuit", "east", "ring"),
        ("missing-circuit", "east", "ring"),
        ("degraded-slice", "east", "ring"),
    ]


def test_a_failed_part_is_named_with_its_slice(plan):
    faults, text = found(fleet(EAST, failed=["host east/c3/h7"]), plan)
    assert faults == [("failed-part", "east", "ring")] and "east/c3/h7" in text


def test_a_bad_link_is_nothing_to_a_slice_inside_one_cube(plan):
    assert found(fleet(EAST, failed=["link east/c6/x00+"]), plan)[0] == []


def test_a_pod_that_the_fleet_lacks_is_named_for_each_slice_and_for_its_circuits(plan):
    faults, text = found(fleet(pod("west")), plan)
    assert faults == [
        *(("unknown-pod", None, name) for name in ("one", "ring", "small")),
        ("stray-circuit", "east", None),
    ]
    assert text.count("pod east") == 4


def test_the_fleet_may_spell_a_pod_and_its_cubes_in_another_case(plan):
    shouted = pod("EAST", [{"name": f"C{n}", "port": n} for n in range(1, 7)])
    assert found(fleet(shouted), plan)[0] == []


def test_a_gang_that_is_short_is_named_with_its_count():
    east = fleet(EAST)
    plan = tpuplan.allocate(east, [tpuplan.make_request("g", "2x2x1", count=3)]).plan
    faults, text = found(east, replace(plan, slices=plan.slices[1:]))
    assert faults == [("bad-gang", None, "g/2")] and "3 members" in text


def test_a_managed_torus_is_in_one_piece_by_all_of_its_switches():
    partitions = [{"name": "p1", "state": "degraded"}, {"name": "p2"}]
    block = fleet(pod("block", partitions, "tpu7x", managed="gke"))
    plan = tpuplan.allocate(block, [tpuplan.make_request("t", "4x4x8")]).plan
    assert found(block, plan)[0] == [("degraded-slice", "block", "t")]


def refusal_to_load():
    with pytest.raises(tpuplan.TpuplanError) as refused:
        tpuplan.load_plan("plan")
    return [(p.code, p.pod, p.switch, p.file) for p in refused.value.problems]


def test_a_lost_program_is_named_with_no_fleet_to_prove_against(folder):
    Path("plan/switches/east/y21.yaml").unlink()
    assert refusal_to_load() == [("missing-program", "east", "y21", "plan/switches/east/y21.yaml")]


def test_an_edited_program_is_traced_to_its_pod_with_no_fleet(folder):
    program = read("plan/switches/east/y21.yaml")
    program["cross_connects"].pop()
    dump("plan/switches/east/y21.yaml", program)
    assert refusal_to_load() == [("edited", "east", None, "plan/plan.yaml")]


def test_programs_of_a_pod_that_the_plan_lacks_are_an_edit(folder):
    text = Path("plan/switches/east/y21.yaml").read_text()
    write("plan/switches/west/y21.yaml", text.replace("east", "west"))
    assert refusal_to_load() == [("edited", None, None, "plan/plan.yaml")]


def unseal(*names):
    for path in (Path("plan", name) for name in names):
        write(path, re.sub("(?m)^seal: .*\n", "", path.read_text()))


def test_a_lost_seal_is_named(folder):
    unseal("plan.yaml")
    (problem,) = run_json("verify fleet.yaml plan", code=1)["problems"]
    assert "plan.yaml has lost the seal" in problem["message"]


def test_an_unsealed_step_may_not_add_a_circuit_that_the_program_lacks(folder):
    unseal("plan.yaml", "changes.yaml")
    changes = read("plan/changes.yaml")
    changes["switches"][38]["add"][0]["south"] = 6
    dump("plan/changes.yaml", changes)
    (problem,) = run_json("verify fleet.yaml plan", code=1)["problems"]
    assert problem["code"] == "stale-changes" and "east/z12 this adds N2-S6" in problem["message"]


def test_a_step_may_not_add_circuits_in_a_pod_that_the_plan_lacks(folder):
    write("plan/changes.yaml", Path("plan/changes.yaml").read_text().replace("east", "west"))
    assert set(codes(run_json("verify fleet.yaml plan", code=1))) == {"stale-changes"}
