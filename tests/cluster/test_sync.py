import json
from pathlib import Path

import pytest

from tests.cluster.steps import codes, start, turn
from tests.support import ask, run, run_json, write, write_requests


def files():
    paths = (path for path in Path().rglob("*") if path.is_file() and path.name != "sync.json")
    return {path: path.read_bytes() for path in paths}


def test_a_drain_waits_for_leave_while_repairs_and_new_slices_go_on(gke):
    requests = ask("a", "4x4x4"), ask("b", "4x4x4")
    start(gke, *requests)
    run("mark fleet.yaml draining block-a/k1")
    gke.set_ready("k2-n0", False)
    write_requests(*requests, ask("c", "2x2x1"))
    assert codes(turn(code=3)) == ["too-many-stops"]
    assert (gke.deleted, sorted(gke.slices())) == ([("b", "FAILED")], ["a", "b", "c"])
    assert codes(turn(code=1)) == ["too-many-stops"]
    assert run_json("status fleet.yaml plan")["sync"]["blockers"][0]["slice"] == "a"
    turn("--max-stops 1 --before-stop 'echo $TPUPLAN_SLICE > stopped'")
    assert gke.deleted[1:] == [("a", "ACTIVE")]
    assert Path("stopped").read_text() == "a\n"


@pytest.mark.parametrize(
    "text", [None, "", "format: tpuplan/requests/v1\nslices: []\n", "slices: ["]
)
def test_lost_requests_free_nothing_and_repairs_go_on(gke, text):
    start(gke, ask("a", "4x4x4"), ask("b", "4x4x4"))
    Path("requests.yaml").unlink() if text is None else write("requests.yaml", text)
    gke.set_ready("k2-n0", False)
    assert codes(turn("--prune --max-stops 9", code=3))
    assert gke.partitions() == {"a": ["k1"], "b": ["k3"]}


def test_too_many_restarts_change_nothing(gke):
    start(gke, ask("a", "4x4x4", count=3))
    for cube in ("k1", "k2", "k3"):
        gke.set_ready(f"{cube}-n0", False)
    before, success = (
        files(),
        json.loads(Path("plan/applied/sync.json").read_text())["last_success"],
    )
    assert codes(turn("--max-restarts 2", code=1)) == ["too-many-restarts"]
    assert (files(), gke.deleted) == (before, [])
    report = json.loads(Path("plan/applied/sync.json").read_text())
    assert (report["last_success"], report["blockers"][0]["code"]) == (success, "too-many-restarts")
    turn("--max-restarts 3", code=4)


def test_a_pause_and_a_dry_run_write_nothing(gke):
    start(gke, ask("a", "4x4x4"))
    gke.set_ready("k1-n0", False)
    before = files()
    assert turn("--dry-run")["restarts"]
    pause = write("plan/applied/PAUSED", "")
    assert codes(turn(code=1)) == ["paused"]
    pause.unlink()
    assert (files(), gke.deleted) == (before, [])


def test_a_lost_plan_is_not_taken_for_an_empty_one(gke):
    start(gke, ask("a", "4x4x4"))
    assert codes(turn("--out elsewhere --state plan/applied", code=1)) == ["no-plan"]
    assert gke.deleted == []


@pytest.mark.parametrize(
    "flags",
    [
        "--fresh",
        "--replace a",
        "--release a",
        "--heal a",
        "--force",
        "--accept-edits",
        "--take-over --pod p",
    ],
)
def test_some_flags_are_never_standing_orders(flags):
    result = run("sync fleet.yaml requests.yaml --yes --every 1s", flags)
    assert (result.exit_code, flags.split()[0] in result.stderr) == (2, True)
