import shutil
from pathlib import Path

from tests.cluster.steps import codes, planned, start, turn
from tests.support import ask, run, run_json, write, write_requests

OURS = {"labels": {"tpuplan/owner": "tpuplan"}}


def test_foreign_slices_keep_their_names_and_partitions_in_any_state(gke):
    start(gke, cubes=3)
    gke.outcomes |= {"a": "ACTIVATING", "part": "FAILED"}
    gke.add_slice("a", "4x4x4", ["k1"], annotations={"tpuplan/slice": "a"})
    gke.add_slice("part", "2x4x4", ["k2-8h1"], labels={"tpuplan/owner": "other"})
    uids = gke.uids()
    write_requests(ask("a", "2x2x1"), ask("b", "4x4x4"), ask("c", "2x4x4"), ask("d", "2x2x1"))
    for flags in ("", "--fresh --max-stops 9 --take-over --pod block-a"):
        waiting = {entry["name"]: entry["reason"] for entry in turn(flags, code=3)["unplaced"]}
        assert waiting.keys() == {"a", "d"}
        assert "not ours" in waiting["a"]
    assert gke.partitions().items() >= {"b": ["k3"], "c": ["k2-8h0"]}.items()
    assert gke.uids().items() >= uids.items()


def test_a_foreign_slice_that_came_after_the_plan_is_left_alone(gke):
    start(gke)
    run("allocate fleet.yaml --slice a=4x4x4 --slice b=4x4x4")
    gke.add_slice("a", "4x4x4", planned()["b"]["cubes"])
    assert codes(run_json("apply fleet.yaml --yes", code=1)) == ["held", "name-taken"]
    assert (gke.created, gke.deleted) == (["a"], [])


def test_a_deleted_slice_is_made_again_and_a_look_alike_needs_take_over(gke):
    start(gke, ask("a", "4x4x4"), ask("b", "4x4x4"))
    gke.remove_slice("a")
    assert run_json("drift fleet.yaml plan", code=1)["resources"][0]["action"] == "create"
    turn()
    cubes = gke.partitions()["a"]
    gke.remove_slice("a")
    twin = gke.add_slice("a", "4x4x4", cubes, **OURS)["metadata"]["uid"]
    assert codes(turn(code=1)) == ["unknown-uid"]
    run("allocate fleet.yaml --release a")
    assert codes(run_json("apply fleet.yaml --yes", code=1)) == ["unknown-uid"]
    assert gke.uids()["a"] == twin
    run_json("apply fleet.yaml --yes --take-over --pod block-a")
    assert list(gke.slices()) == ["b"]


def test_a_lost_state_is_rebuilt_from_what_runs_as_planned(gke):
    start(gke, ask("a", "4x4x4"))
    shutil.rmtree("plan/applied")
    assert not turn()["changed"]
    gke.set_state("a", "FAILED")
    assert turn()["changed"]


def test_adopted_slices_keep_their_names_their_order_and_their_uids(gke):
    start(gke)
    long = "x" * 49
    gke.add_slice(long, "8x4x4", ["k3", "k1"])
    gke.add_slice("part", "2x2x2", ["k2-2h5"])
    gke.add_slice("theirs", "2x2x1", ["k2-1h0"], labels={"tpuplan/owner": "other"})
    gke.set_ready("k1-n0", False, fails_its_slice=False)
    uids, found = gke.uids(), run_json("adopt fleet.yaml --out running.yaml")
    assert "belongs to other" in found["unexplained"][0]["reason"]
    write(
        "requests.yaml", Path("running.yaml").read_text().replace(f"name: {long}", "name: Big", 1)
    )
    turn()
    assert gke.uids() == uids
    assert gke.slices()[long]["metadata"]["labels"] == OURS["labels"]
    gke.set_ready("k1-n0", False)
    turn()
    assert gke.partitions() == {long: ["k3", "k4"], "part": ["k2-2h5"], "theirs": ["k2-1h0"]}
    assert planned()["Big"]["resource_name"] == long


def test_nothing_is_deleted_by_somebody_who_may_not_create(gke, api_server):
    start(gke, ask("a", "4x4x4"))
    base = "/apis/rbac.authorization.k8s.io/v1/clusterroles/reader"
    rules = [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["list", "delete"]}]
    api_server.patch(base, {"rules": rules}).raise_for_status()
    write("fleet.yaml", Path("fleet.yaml").read_text().replace("context: sync", "context: reader"))
    run("mark fleet.yaml draining block-a/k1")
    assert codes(turn("--max-stops 1", code=1)) == ["refused"]
    assert gke.deleted == []


def test_the_current_context_is_never_assumed(gke):
    gke.add_cubes("k1")
    assert run("import kubernetes --out fleet.yaml").exit_code == 2
    assert codes(run_json("import kubernetes --context no --out fleet.yaml", code=1)) == [
        "cluster-unreadable"
    ]
    assert not Path("fleet.yaml").exists()
