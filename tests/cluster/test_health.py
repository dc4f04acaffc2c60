import time

import pytest

from tests.cluster.steps import codes, planned, start, turn
from tests.support import ask, by_name, read, run, run_json, write_requests


def test_slices_are_made_once_and_an_idle_turn_writes_nothing(gke):
    first = start(gke, ask("Train", "4x4x8"), ask("small", "2x2x2"))
    assert [entry["ready"] for entry in first["slices"]] == [True, True]
    assert gke.partitions()["train"] == planned()["Train"]["cubes"]
    small = planned()["small"]
    assert gke.partitions()["small"] == [small["partition"]]
    assert len(gke.nodes_of[small["partition"]]) == 2
    assert "origin" not in small
    turn()
    uids, idle = gke.uids(), turn()
    assert (idle["changed"], idle["written"], idle["refreshed"]) == (False, False, False)
    assert gke.uids() == uids
    assert run_json("drift fleet.yaml plan")["ok"]
    assert run_json("verify fleet.yaml plan")["ok"]
    [shown] = run_json("status fleet.yaml plan --slice small")["slices"]
    assert set(shown["hosts"]) == gke.nodes_of[small["partition"]]
    assert shown["node_selector"]["cloud.google.com/gke-tpu-slice"] == "small"
    assert shown["annotations"] == {"cloud.google.com/gke-tpu-slice-topology": "2x2x2"}


def test_an_active_slice_outlives_a_node_that_is_not_ready(gke):
    start(gke, ask("a", "4x4x8"))
    uids = gke.uids()
    gke.set_ready("k1-n3", False, fails_its_slice=False)
    assert codes(turn()) == ["at-risk"]
    assert codes(run_json("verify fleet.yaml plan")) == ["at-risk"]
    assert run_json("status fleet.yaml plan")["at_risk"][0]["name"] == "a"
    gke.set_ready("k1-n3", True)
    assert codes(turn()) == []
    assert gke.uids() == uids


def test_a_failed_slice_keeps_its_good_cubes_and_is_not_deleted_while_it_activates(gke):
    start(gke, ask("a", "4x4x12"))
    gke.set_ready("k2-n0", False)
    gke.delay = 3600
    for _ in range(3):
        assert codes(turn("--timeout 0.5s", code=5)) == ["not-active"]
    gke.delay = 0
    turn()
    assert gke.partitions() == {"a": ["k1", "k4", "k3"]}
    assert gke.deleted == [("a", "FAILED")]


@pytest.mark.parametrize("state", ["FAILED", "INCOMPLETE", "SliceCreationFailed"])
def test_a_slice_that_fails_on_healthy_nodes_is_made_again_in_place(gke, state):
    start(gke, ask("a", "4x4x8"))
    before = gke.partitions()
    gke.set_state("a", state)
    run("import kubernetes --out fleet.yaml")
    assert state in run_json("status fleet.yaml plan")["needs_repair"][0]["cause"]
    assert [entry["name"] for entry in turn()["restarts"]] == ["a"]
    assert (gke.partitions(), gke.deleted) == (before, [("a", state)])


def test_repeated_failure_backs_off_and_gives_up(gke, monkeypatch):
    gke.outcomes["a"] = "FAILED"
    start(gke, ask("a", "4x4x4"), code=5)
    turn(code=5)
    assert codes(turn(code=5)) == ["backing-off"]
    assert len(gke.created) == 2
    now = time.time
    for hours in range(1, 8):
        monkeypatch.setattr("time.time", lambda hours=hours: now() + 3600 * hours)
        last = turn(code=5)
    assert len(gke.created) == 6
    assert "one more try" in last["problems"][0]["message"]
    del gke.outcomes["a"]
    gke.remove_slice("a")
    turn()


def test_patience_runs_out(gke):
    gke.delay = 3600
    start(gke)
    write_requests(ask("a", "4x4x4"))
    turn("--timeout 0.3s", code=5)
    turn("--timeout 0.3s --patience 1h", code=5)
    assert gke.deleted == []
    turn("--timeout 2s --patience 0.1s", code=5)
    assert gke.deleted == [("a", "ACTIVATING")]


def test_what_a_broken_slices_slice_holds_is_given_to_nobody_else(gke):
    start(gke, ask("a", "4x4x8"), cubes=2)
    gke.set_ready("k1-n0", False)
    write_requests(ask("a", "4x4x8"), ask("small", "2x2x1"))
    assert [entry["name"] for entry in turn(code=4)["unplaced"]] == ["small"]
    assert list(gke.slices()) == ["a"]
    gke.set_ready("k1-n0", True)
    turn(code=3)
    assert gke.partitions() == {"a": ["k1", "k2"]}


def test_a_broken_slice_that_comes_back_by_itself_is_not_moved(gke):
    start(gke, ask("a", "4x4x8"), cubes=2)
    uids = gke.uids()
    gke.set_ready("k1-n0", False)
    turn(code=4)
    gke.down.clear()
    gke.set_state("a", "ACTIVE")
    gke.add_cubes("k3")
    assert by_name(turn()["slices"])["a"]["cubes"] == ["k1", "k2"]
    assert gke.uids() == uids


def test_one_dead_node_costs_only_the_partitions_that_hold_it(gke):
    start(gke, cubes=1)
    gke.set_ready("k1-n5", False)
    shapes = ["2x4x4", "2x2x4", "2x2x2", "2x2x1"]
    write_requests(*(ask(f"s{n}", shape) for n, shape in enumerate(shapes)))
    turn()
    used = [node for [ids] in gke.partitions().values() for node in gke.nodes_of[ids]]
    assert sorted(used) == sorted(gke.nodes_of["k1"] - {"k1-n5"})
    assert [next(iter(entry)) for entry in read("fleet.yaml")["failures"]] == ["partition"]


def test_a_stuck_finalizer_holds_up_only_its_own_cubes(gke):
    start(gke, ask("a", "4x4x4"), ask("b", "4x4x4"))
    gke.stuck.add("a")
    for name in "ab":
        gke.set_state(name, "FAILED")
    ready = {entry["name"]: entry["ready"] for entry in turn("--timeout 3s", code=5)["slices"]}
    assert ready == {"a": False, "b": True}
    gke.stuck.clear()
    turn()
    assert sorted(gke.created) == ["a", "a", "b", "b"]


def test_an_inactive_slice_is_made_again_and_gkes_own_words_are_shown(gke):
    start(gke, ask("a", "2x2x1"), cubes=1)
    gke.set_state("a", "INACTIVE", message="the link\ntraining failed")
    assert "INACTIVE (the link training failed)" in turn()["restarts"][0]["cause"]
    assert gke.created == ["a", "a"]


def test_a_slice_is_not_ready_until_its_nodes_are_labelled_and_is_kept_meanwhile(gke):
    start(gke, ask("a", "4x4x4"), cubes=1)
    gke.set_state("a", "ACTIVE", {"type": "NodeLabeled", "status": "False"})
    assert not turn("--timeout 0.2s --patience 0.01s", code=5)["slices"][0]["ready"]
    gke.set_state("a", "ACTIVE", {"type": "NodeLabeled", "status": "True"})
    assert turn()["slices"][0]["ready"] and not gke.deleted
