"""The last line, the exit code, `ok` and `last_success` agree, and need evidence."""

import pytest

import tpuplan
from tests.live.turns import TURN, errors, mark, report, turn_at
from tests.repeating import nothing, repeated
from tests.support import ask, run, run_json, write_requests
from tpuplan.results.applied import Applied

A = ask("a", "4x4x4")


def ending(flags=""):
    """The exit code, the last line, and whether `last_success` moved."""
    before, result = report()["last_success"], run(TURN, flags)
    return result.exit_code, result.stdout.splitlines()[-1], report()["last_success"] != before


@pytest.fixture
def running(rig):
    write_requests(A)
    assert turn_at(0).ok
    return rig


def test_a_slice_is_not_ready_under_skip(running):
    write_requests(A, ask("b", "4x4x4"))
    assert ending("--skip x00") == (5, "Not in sync: 1 blocker.", False)
    assert [(b["code"], b["slice"]) for b in report()["blockers"]] == [
        ("not-ready", "b"),
        ("skipped", None),
    ]
    assert ending("--skip x00") == (1, "Not in sync: 1 blocker.", False)
    assert ending() == (0, "In sync.", True)


def test_a_switch_reboots_empty_twice(running, monkeypatch):
    def reboot():
        running.wipe("x00")

    turns = repeated(monkeypatch, reboot, reboot, nothing)
    named = [sum("a was interrupted" in line for line in lines) for lines in turns]
    assert named == [0, 1, 1, 0]
    assert (list(report()["interrupted"]), report()["blockers"]) == (["a"], [])


def test_a_running_slices_shape_is_edited_in_its_file(running, monkeypatch):
    write_requests(ask("a", "4x4x8"))
    assert ending() == (3, "Not in sync: 1 blocker.", False)
    assert errors(turn_at(1)) == [("changed-request", "a")] and not run_json(TURN, code=3)["ok"]
    [[line]] = repeated(monkeypatch)
    assert "--replace a" in line
    assert ending("--strict") == (1, "Not in sync: 1 blocker.", False)
    assert ending("--replace a --max-stops 1") == (0, "In sync.", True)


def test_a_replacement_that_does_not_fit_is_not_in_sync(running):
    write_requests(ask("a", "4x4x16"), ask("b", "4x4x16", priority=1))
    assert ending("--replace a --max-stops 1") == (3, "Not in sync: 1 blocker.", False)


def test_what_waits_or_is_broken_is_said_in_the_last_line(running):
    write_requests(A, ask("b", "4x4x24"))
    assert ending() == (3, "In sync, but 1 request waits.", True)
    mark("failed", *(f"east/c{n}" for n in range(1, 7)))
    assert ending()[:2] == (4, "In sync, but 1 slice is broken and 1 request waits.")


def test_a_dry_run_claims_nothing(running):
    assert ending("--dry-run") == (0, "This was a dry run, and nothing would hold it up.", False)


@pytest.mark.parametrize("applied", [Applied(), Applied(matches=True)])
def test_an_apply_that_gives_neither_evidence_nor_a_reason(running, monkeypatch, applied):
    success = report()["last_success"]
    monkeypatch.setattr("tpuplan.api.turn.apply", lambda *_, **__: applied)
    turn = tpuplan.sync("fleet.yaml")
    assert (turn.ok, errors(turn)) == (False, [("not-ready", None)])
    assert report()["last_success"] == success
