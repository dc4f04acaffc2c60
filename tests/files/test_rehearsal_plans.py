"""A rehearsal's fleet and a real one never change each other's plan."""

import json
from pathlib import Path

import pytest

import tpuplan
from tests.support import ask, codes, dump, pod, read, run_json, snapshot, write, write_requests

BOTH_WAYS = pytest.mark.parametrize(
    ("maker", "other"), [("fleet.yaml", "lab.yaml"), ("lab.yaml", "fleet.yaml")]
)


@pytest.fixture(autouse=True)
def emulator():
    dump("fleet.yaml", {"format": "tpuplan/fleet/v1", "pods": [pod()]})
    write_requests(ask("a", "4x4x8"))
    with tpuplan.emulate("fleet.yaml", write_fleet="lab.yaml"):
        yield


def plan_files():
    return {name: data for name, data in snapshot().items() if not name.startswith("applied/")}


@pytest.mark.parametrize("keys", [{}, {"rehearsal": False}])
@pytest.mark.parametrize("name", ["real.yaml", "real.json"])
def test_the_copy_says_that_it_is_a_rehearsal(name, keys):
    data = keys | read("fleet.yaml")
    write(name, json.dumps(data)) if name.endswith("json") else dump(name, data)
    with tpuplan.emulate(name, write_fleet=f"copy-{name}"):
        assert read(f"copy-{name}")["rehearsal"] is True
    assert tpuplan.load_fleet(f"copy-{name}").rehearsal
    assert not tpuplan.load_fleet(name).rehearsal


def test_the_plan_says_so_under_its_seal_and_in_no_digest():
    real = run_json("allocate fleet.yaml requests.yaml")
    trial = run_json("allocate lab.yaml requests.yaml --out trial")
    assert real["digest"] == trial["digest"]
    assert "rehearsal" not in read("plan/plan.yaml")
    assert tpuplan.load_plan("trial").rehearsal
    write("trial/plan.yaml", Path("trial/plan.yaml").read_text().replace("rehearsal: true\n", ""))
    assert "edited" in codes(run_json("allocate fleet.yaml --out trial", code=1))


@BOTH_WAYS
@pytest.mark.parametrize(
    "command",
    [
        "allocate {}",
        "allocate {} --release a --force",
        "allocate {} requests.yaml --fresh",
        "allocate {} --accept-edits",
        "rollback {}",
    ],
)
def test_no_command_changes_the_other_kind_of_plan(maker, other, command):
    run_json("allocate", maker, "requests.yaml")
    run_json("mark", other, "failed east/c1/h1")
    before = snapshot()
    assert codes(run_json(command.format(other), code=1)) == ["rehearsal"]
    assert snapshot() == before
    run_json("mark", maker, "failed east/c1/h1")
    assert run_json(command.format(maker))["written"]
    assert tpuplan.load_plan("plan").rehearsal == (maker == "lab.yaml")


def test_sync_of_a_rehearsal_does_not_repair_the_real_plan():
    run_json("allocate fleet.yaml requests.yaml")
    run_json("mark lab.yaml failed east/c1/h1")
    before = plan_files()
    assert [problem.code for problem in tpuplan.sync("lab.yaml").blockers] == ["rehearsal"]
    assert plan_files() == before


@BOTH_WAYS
def test_a_run_that_writes_nothing_is_allowed(maker, other):
    run_json("allocate", maker, "requests.yaml")
    before = snapshot()
    assert not run_json("allocate", other, "requests.yaml")["changed"]
    run_json("allocate", other, "requests.yaml --check")
    assert run_json("allocate", other, "--fail east/c1")["restarts"]
    assert snapshot() == before


@BOTH_WAYS
def test_starting_over_from_a_plan_that_was_cut_short_keeps_to_its_kind(maker, other):
    run_json("allocate", maker, "requests.yaml")
    write("plan/plan.yaml", Path("plan/plan.yaml").read_text().partition("pods:")[0])
    assert codes(run_json("allocate", other, "requests.yaml --fresh", code=1)) == ["rehearsal"]
    assert run_json("allocate", maker, "requests.yaml --fresh")["written"]


@BOTH_WAYS
def test_python_cannot_save_over_the_other_kind_from_an_equal_plan_in_memory(maker, other):
    run_json("allocate", maker, "requests.yaml")
    fleet, before = tpuplan.load_fleet(other), snapshot()
    equal = tpuplan.allocate(fleet, tpuplan.load_requests("requests.yaml")).plan
    for previous in (equal, tpuplan.load_plan("plan")):
        more = tpuplan.allocate(fleet, [tpuplan.make_request("b", "4x4x4")], previous=previous)
        with pytest.raises(tpuplan.TpuplanError) as refused:
            tpuplan.save_plan(more, "plan")
        assert [problem.code for problem in refused.value.problems] == ["rehearsal"]
    assert snapshot() == before
