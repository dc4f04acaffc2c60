"""What the store does with a folder that is new, damaged, edited or somebody else's."""

import errno
import os
from pathlib import Path

import pytest

import tpuplan
from tests.support import (
    allocate,
    ask,
    dump,
    fleet,
    pod,
    read,
    run_json,
    snapshot,
    write,
    write_fleet,
)


def places(result):
    return [(problem["code"], problem["file"]) for problem in result["problems"]]


@pytest.fixture
def planned():
    write_fleet(pod(cubes=3))
    allocate(ask("a", "4x4x8", priority=2))


def test_pods_come_and_go_with_their_programs(planned):
    write_fleet(pod(cubes=3), pod("west", 1))
    allocate()
    assert len(list(Path("plan/switches/west").iterdir())) == 48
    write_fleet(pod(cubes=3))
    allocate()
    assert [path.name for path in Path("plan/switches").iterdir()] == ["east"]


def test_each_step_names_the_plans_that_it_joins_and_the_slices_that_it_stops(planned):
    def step():
        return [read("plan/changes.yaml")[key] for key in ("from", "to", "stopped")]

    first = read("plan/plan.yaml")["digest"]
    assert step() == [None, first, []]
    second = allocate(flags="--release a --slice b=4x4x4")["digest"]
    assert step() == [first, second, ["a"]]


@pytest.mark.parametrize("name", ["changes.yaml", "switches/east/y21.yaml"])
def test_a_first_plan_names_the_strangers_file_that_it_would_overwrite(name):
    write_fleet(pod(cubes=1))
    write(f"plan/{name}", "mine")
    assert places(allocate(ask("a", "4x4x4"), code=1)) == [("unwritable", f"plan/{name}")]
    assert snapshot() == {name: b"mine"}


def test_a_first_plan_leaves_a_strangers_file_that_is_not_in_its_way():
    write_fleet(pod(cubes=1))
    write("plan/switches/east/notes.txt", "mine")
    allocate(ask("a", "4x4x4"))
    assert snapshot()["switches/east/notes.txt"] == b"mine"


@pytest.mark.parametrize(("text", "code"), [(None, "no-plan"), ("slices: [", "damaged-plan")])
def test_a_lost_plan_is_refused_at_its_place_with_the_way_out(planned, text, code):
    Path("plan/plan.yaml").unlink()
    if text:
        write("plan/plan.yaml", text)
    last = allocate(code=1)["problems"][-1]
    assert (last["code"], last["file"]) == (code, "plan/plan.yaml") and "--fresh" in last["message"]


@pytest.mark.parametrize("consent", ["fresh", "accept_edits"])
def test_update_refuses_an_edited_folder_until_it_is_told_what_to_do(planned, consent):
    document = read("plan/plan.yaml")
    document["slices"][0]["request"]["priority"] = 7
    dump("plan/plan.yaml", document)
    east, store = fleet(pod(cubes=3)), tpuplan.PlanStore("plan")

    def decide(running):
        return tpuplan.allocate(east, previous=running)

    with pytest.raises(tpuplan.TpuplanError) as refused:
        store.update(decide)
    edit, way_out = refused.value.problems
    assert (edit.code, edit.file) == ("edited", "plan/plan.yaml") and "restore" in edit.message
    assert (way_out.code, way_out.file) == ("edited", "plan")
    assert "--accept-edits" in way_out.message
    assert store.update(decide, **{consent: True}).changed
    assert store.load().slices[0].request.priority == 7


def test_the_step_from_an_edited_program_claims_to_start_from_no_written_plan(planned):
    program = read("plan/switches/east/z12.yaml")
    del program["cross_connects"][1]
    dump("plan/switches/east/z12.yaml", program)
    allocate(flags="--accept-edits")
    changes = read("plan/changes.yaml")
    assert (changes["from"], [c["switch"] for c in changes["switches"]]) == ("edited", ["z12"])
    run_json("verify fleet.yaml plan")


def test_saving_says_whether_it_wrote(planned):
    east, running = fleet(pod(cubes=3)), tpuplan.load_plan("plan")
    assert tpuplan.save_plan(tpuplan.allocate(east, previous=running), "plan") is False
    more = tpuplan.allocate(east, [tpuplan.make_request("b", "4x4x4")], previous=running)
    assert tpuplan.save_plan(more, "plan") is True


def test_a_stale_allocation_is_refused_at_the_folder(planned):
    with pytest.raises(tpuplan.TpuplanError) as refused:
        tpuplan.save_plan(tpuplan.allocate(fleet(pod(cubes=3)), []), "plan")
    assert [(p.code, p.file) for p in refused.value.problems] == [("stale-plan", "plan")]


def test_trouble_after_the_commit_is_a_python_warning_if_nobody_listens(planned, monkeypatch):
    def read_only(source, target, replace=os.replace):
        if Path(target).name == "y21.yaml":
            raise OSError(errno.EACCES, "Permission denied", str(source), None, str(target))
        replace(source, target)

    asked, running = [tpuplan.make_request("b", "4x4x4")], tpuplan.load_plan("plan")
    more = tpuplan.allocate(fleet(pod(cubes=3)), asked, previous=running)
    monkeypatch.setattr(os, "replace", read_only)
    with pytest.warns(UserWarning, match="plan/switches/east: .*Permission denied"):
        assert tpuplan.save_plan(more, "plan")


def test_starting_over_from_a_damaged_plan_takes_down_the_circuits_that_it_finds(planned):
    write("plan/plan.yaml", "slices: [")
    result = allocate(flags="--fresh --slice m=2x2x1")
    assert result["circuit_changes"] == {"switches": 48, "removed": 96, "added": 0}
    run_json("verify fleet.yaml plan")
