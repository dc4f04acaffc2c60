"""The question, the exit codes, the history, and what `status` and `drift` then say."""

import json
import socket
from pathlib import Path

import pytest

import tpuplan
from tests.live.rig import on, ready
from tests.support import ask, codes, pod, run, run_json, snapshot, write, write_fleet
from tpuplan.api.apply import apply
from tpuplan.files.state.store import StateStore


def is_safe(address, flags=""):
    return run_json("status fleet.yaml plan --part", address, flags)["safe_to_remove"]


def is_pending(flags=""):
    return "Not yet applied" in run("status fleet.yaml plan", flags).stdout


def test_with_no_terminal_and_no_yes_or_in_a_dry_run_nothing_is_changed(sonic):
    sonic.plan(on("a", 1))
    before = snapshot()
    result = run("apply fleet.yaml --dry-run")
    assert result.exit_code == 0 and "48 to add" in result.stdout and snapshot() == before
    result = run("apply fleet.yaml")
    assert result.exit_code == 1 and "--yes" in result.stderr and not sonic.writes


def test_a_plan_that_fails_its_proof_reaches_no_switch(sonic):
    sonic.plan(on("a", 1))
    sonic.fleet(failed=["host east/c1/h1"])
    assert "failed-part" in codes(sonic.apply(code=1)) and not sonic.calls


def test_a_plan_that_changes_while_the_question_is_open_is_not_applied(sonic):
    sonic.plan(on("a", 1))
    fleet = tpuplan.load_fleet("fleet.yaml")
    applied = apply(fleet, "plan", confirm=lambda _: sonic.plan(on("b", 2)) or True)
    assert [problem.code for problem in applied.problems] == ["stale-plan"] and not sonic.writes


def test_a_broken_slice_exits_4_when_all_matches_and_5_when_not(sonic):
    sonic.run(ask("all", "4x4x24"))
    sonic.fleet(failed=["host east/c1/h1"])
    sonic.plan(code=4)
    sonic.spoil("remove", 500, "z33")
    sonic.apply(code=5)
    sonic.mend()
    assert not ready(sonic.apply(code=4)) and sonic.lit() == sonic.wanted()


def test_a_pod_with_no_control_is_refused_by_name():
    write_fleet(pod())
    run_json("allocate fleet.yaml --slice a=4x4x4")
    for command in ("apply fleet.yaml --yes", "drift fleet.yaml plan", "adopt fleet.yaml"):
        assert codes(run_json(command, code=1)) == ["no-control"]


def test_the_history_records_each_run_that_wrote(sonic):
    sonic.plan(on("a", 1))
    sonic.spoil("add", 500, "z33")
    sonic.apply(code=5)
    sonic.mend()
    sonic.apply("-m 'second try'")
    sonic.apply()
    _, *lines = map(json.loads, Path("plan/history.jsonl").read_text().splitlines())
    outcomes = [(line["serial"], line["message"], line["applied"]["ok"]) for line in lines]
    assert outcomes == [(2, "apply", False), (3, "second try", True)]


def test_status_says_when_the_plan_is_not_applied_and_what_is_not_yet_safe_to_pull(sonic):
    parts = "east/c1/h3", "east/c2", "east/c1/z00+", "east/z00/N1", "east/z00"
    sonic.plan(on("a", 1, 2))
    assert is_pending()
    sonic.apply()
    assert not is_pending()
    sonic.plan(flags="--release a")
    sonic.spoil("remove", 500, "z00")
    sonic.apply(code=5)
    assert is_pending() and not any(map(is_safe, parts)) and is_safe("east/c3")
    sonic.mend()
    sonic.apply()
    assert not is_pending() and all(map(is_safe, parts))


def test_the_state_is_where_the_flag_or_else_the_environment_says(sonic, monkeypatch):
    sonic.plan(on("a", 1))
    sonic.apply("--state shared")
    assert not Path("plan/applied").exists() and is_pending() and not is_pending("--state shared")
    monkeypatch.setenv("TPUPLAN_STATE", "shared")
    assert not is_pending() and is_pending("--state elsewhere")
    sonic.run(flags="--release a")
    assert not sonic.lit()


def test_a_rehearsal_never_counts_for_the_real_switches(sonic):
    sonic.run(on("a", 1))
    sonic.fleet(url="http://localhost:1/{pod}/{switch}")
    assert is_pending() and Path("plan/applied/.gitignore").read_text() == "*\n"


def test_a_state_that_is_locked_or_damaged_is_refused(sonic, monkeypatch):
    sonic.run(on("a", 1))
    monkeypatch.setattr("tpuplan.files.state.store._LOCK_SECONDS", 0)
    with StateStore("plan").locked():
        assert codes(sonic.apply(code=1)) == ["busy"]
    write(next(Path("plan/applied/pods").glob("*.json")), '{"format": "tpuplan/sta')
    assert codes(sonic.apply(code=1)) == ["damaged-state"] and not sonic.calls


def test_validate_allocate_and_status_never_connect(served, monkeypatch):
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("it connected"))
    served.plan(on("a", 1))
    run_json("validate fleet.yaml plan")
    assert is_pending() and not is_safe("east/c1") and not served.most_connections


def test_drift_reads_the_switches_and_what_it_saves_gives_the_same_findings(rig):
    rig.run(on("a", 1, 2))
    assert run_json("drift fleet.yaml plan --save live")["ok"]
    rig.wipe("x01")
    rig.put("y00", 5, 6, "conn 7")
    rig.devices["east", "z33"].is_dead = True
    before, rig.calls = snapshot(), []
    found = run_json("drift fleet.yaml plan --save live", code=1)
    kinds = [(finding["switch"], finding["kind"]) for finding in found["findings"]]
    assert kinds == [("x01", "missing"), ("x01", "missing"), ("y00", "stale")]
    assert found["unknown"] == ["east/z33"] and not rig.writes and snapshot() == before
    saved = run_json("drift fleet.yaml plan live", code=1)
    assert saved | {"problems": []} == found | {"problems": []}
