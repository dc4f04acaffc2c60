"""`rollback` beside a `sync` that runs."""

from pathlib import Path

import pytest

import tpuplan
from tests.repeating import nothing, repeated
from tests.support import ask, codes, read, run, run_json, snapshot, write, write_requests
from tpuplan.files.plan.store import PlanStore

TURN, PAUSED = "sync fleet.yaml requests.yaml --yes", Path("plan/applied/PAUSED")
A, B, C = (ask(name, "4x4x4") for name in "abc")


def planned():
    return [entry["name"] for entry in read("plan/plan.yaml")["slices"]]


def two_changes(flags=""):
    for requests in ([A], [A, B]):
        write_requests(*requests)
        run_json(TURN, flags)


def test_the_loop_does_not_undo_it_and_goes_on_once_it_is_let(rig, monkeypatch):
    def roll_back():
        text = " ".join(run("rollback fleet.yaml").stdout.split())
        assert "`rm plan/applied/PAUSED` lets it go on" in text and "No `sync`" not in text

    def go_on():
        assert planned() == ["a"]
        rig.slices = read("plan/plan.yaml")["slices"]
        rig.apply()
        write_requests(A)
        PAUSED.unlink()

    two_changes()
    turns = repeated(monkeypatch, roll_back, nothing, go_on)
    assert turns[1][0].endswith("[paused]") and turns[2:] == [[], ["in sync"]]
    assert rig.lit() == rig.wanted()


def test_the_state_may_be_elsewhere_in_python_too(sonic):
    two_changes("--state shared")
    result = tpuplan.rollback(tpuplan.load_fleet("fleet.yaml"), "plan", state="shared")
    assert (result.notes[0].code, PAUSED.exists()) == ("paused", False)
    assert codes(run_json(TURN, "--state shared", code=1)) == ["paused"]


def test_a_state_that_no_sync_has_used_is_pointed_out(sonic):
    two_changes()
    note = run_json("rollback fleet.yaml --state shraed")["notes"][0]
    assert "No `sync` has used this state" in note["message"]


@pytest.mark.parametrize(("flags", "code"), [("--dry-run", 0), ("--max-stops 0", 1), ("--to 3", 0)])
def test_one_that_writes_nothing_pauses_nothing(sonic, flags, code):
    two_changes()
    before = snapshot()
    run_json("rollback fleet.yaml", flags, code=code)
    assert snapshot() == before


@pytest.mark.parametrize("was_paused", [False, True])
def test_a_write_that_fails_leaves_the_pause_as_it_was(sonic, monkeypatch, was_paused):
    def busy(*_, **__):
        assert PAUSED.exists()
        raise tpuplan.TpuplanError([tpuplan.Problem("busy", "wait")])

    two_changes()
    if was_paused:
        write(PAUSED, "")
    monkeypatch.setattr(PlanStore, "save", busy)
    run_json("rollback fleet.yaml", code=1)
    assert PAUSED.exists() == was_paused


def test_nothing_is_written_if_sync_cannot_be_paused(sonic):
    two_changes()
    run_json("rollback fleet.yaml --state", write("a-file", ""), code=1)
    assert planned() == ["a", "b"]


def just_before_the_next_save(monkeypatch, step):
    save = PlanStore.save

    def late(*arguments, **keys):
        monkeypatch.setattr(PlanStore, "save", save)
        step()
        return save(*arguments, **keys)

    monkeypatch.setattr(PlanStore, "save", late)


def test_a_turn_that_writes_first_is_undone_with_the_change_that_was_meant(sonic, monkeypatch):
    two_changes()
    just_before_the_next_save(monkeypatch, lambda: sonic.plan(A, B, C))
    run_json("rollback fleet.yaml")
    assert planned() == ["a"]


def test_a_turn_that_was_about_to_write_gives_up(sonic, monkeypatch):
    two_changes()
    write_requests(A, B, C)
    fleet = tpuplan.load_fleet("fleet.yaml")
    just_before_the_next_save(monkeypatch, lambda: tpuplan.rollback(fleet, "plan"))
    sonic.calls.clear()
    assert codes(run_json(TURN, code=1)) == ["paused"]
    assert (planned(), sonic.writes) == (["a"], [])


def test_it_claims_no_optimum(sonic):
    two_changes()
    run_json("rollback fleet.yaml")
    assert read("plan/plan.yaml")["solver"] == {"status": "feasible"}
    run_json("verify fleet.yaml plan")
