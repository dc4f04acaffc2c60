"""What went wrong around a cluster, and must not cost a running Slice."""

import shutil
from pathlib import Path

import pytest

import tpuplan
from tests.cluster.server import NODES
from tests.cluster.steps import codes, planned, start, turn
from tests.nodes import PREFIX
from tests.support import ask, read, run_json, snapshot, write_requests

A, B = ask("a", "4x4x4"), ask("b", "4x4x8", protected=True)


@pytest.mark.parametrize("state", ["SliceHealthProbeFailed", "ACTIVATING", "NEW_WORD"])
def test_an_active_slice_in_an_unknown_state_is_kept_and_its_cube_is_cordoned(gke, state):
    start(gke, A)
    uids, gke.outcomes["a"] = gke.uids(), state
    gke.set_state("a", state)
    labels = {f"{PREFIX}gke-tpu-partition-4x4x4-state": "UNKNOWN"}
    for node in gke.nodes_of["k1"]:
        gke.server.patch(f"{NODES}/{node}", {"metadata": {"labels": labels}}).raise_for_status()
    for _ in range(2):
        assert codes(turn("--patience 0.001s", code=1)) == ["unknown-phase"]
    assert gke.uids() == uids and planned()["a"]["cubes"] == ["k1"]
    assert read("fleet.yaml")["pods"][0]["cubes"][0]["state"] == "cordoned"


def test_a_slice_that_turns_active_after_the_question_is_not_deleted_without_its_hook(gke):
    gke.delay, hooked = 3600, []
    start(gke)
    write_requests(A)
    turn("--timeout 0.2s", code=5)
    run_json("allocate fleet.yaml --release a")

    def wake(_):
        gke.delay = 0
        gke.step()
        return True

    def apply(**orders):
        return tpuplan.apply(
            tpuplan.load_fleet("fleet.yaml"),
            "plan",
            before_stop=lambda name, _: hooked.append((name, list(gke.slices()))),
            **orders,
        )

    assert [problem.code for problem in apply(confirm=wake).problems] == ["not-confirmed"]
    assert not gke.deleted and not hooked
    assert apply().ok and hooked == [("a", ["a"])] and gke.deleted == [("a", "ACTIVE")]


def test_an_old_copy_that_plans_on_is_refused_and_not_written(gke):
    start(gke, A)
    shutil.copytree("plan", "old", ignore=shutil.ignore_patterns("applied"))
    write_requests(A, B)
    turn()
    uids, before = gke.uids(), snapshot("old")
    write_requests(A, ask("c", "4x4x4"))
    assert codes(turn("--out old --state plan/applied", code=1)) == ["old-checkout"]
    assert (gke.uids(), snapshot("old")) == (uids, before)


@pytest.mark.parametrize("state", ["", "--state plan/applied"])
def test_a_mistyped_folder_deletes_nothing(gke, state):
    start(gke, A, B)
    uids = gke.uids()
    run_json("allocate fleet.yaml --slice c=4x4x4 --out plna")
    tpuplan.apply(tpuplan.load_fleet("fleet.yaml"), "plna", state=state[8:] or None, timeout=1)
    assert uids.items() <= gke.uids().items()


def test_a_new_clone_applies_a_release(gke):
    start(gke, A, B)
    shutil.rmtree("plan/applied")
    write_requests(B)
    turn("--prune --max-stops 1 --before-stop 'echo $TPUPLAN_SLICE >> stopped'")
    assert list(gke.slices()) == ["b"] and Path("stopped").read_text() == "a\n"


def test_a_hook_that_fails_keeps_its_slice_and_blocks_no_repair(gke):
    start(gke, A, ask("b", "4x4x4"))
    run_json("mark fleet.yaml cordoned block-a/k1")
    gke.set_ready("k2-n0", False)
    write_requests(ask("b", "4x4x4"))
    assert codes(turn("--prune --max-stops 1 --before-stop false", code=5)) == ["before-stop"]
    assert gke.partitions() == {"a": ["k1"], "b": ["k3"]}
