"""Several pods, small slices and other schedulers in one cluster."""

from tests.cluster.steps import codes, planned, start, turn
from tests.live.rig import Rig
from tests.support import ask, dump, read, run, run_json, write_requests


def test_pages_make_one_list(gke, monkeypatch):
    start(gke, ask("a", "2x2x1", count=5), cubes=1)
    run("import kubernetes --out fleet.yaml")
    monkeypatch.setattr("tpuplan.integrations.gke.connection._PAGE", 2)
    run("import kubernetes --context sync --out paged.yaml")
    assert read("paged.yaml")["pods"] == read("fleet.yaml")["pods"]
    assert len(read("paged.yaml")["pods"][0]["slices"]) == 5
    assert not turn()["changed"]


def test_only_the_pod_that_is_named_is_changed(gke):
    gke.add_cubes("m1", block="block-b")
    start(gke, cubes=1)
    write_requests(ask("a", "4x4x4", pods=["block-a"]), ask("b", "4x4x4", pods=["block-b"]))
    turn("--pod block-b")
    assert gke.partitions() == {"b": ["m1"]}
    turn()
    gke.set_state("b", "FAILED")
    turn("--pod block-a")
    assert "b" not in dict(gke.deleted)
    turn()
    assert ("b", "FAILED") in gke.deleted


def test_preemption_stops_only_ours_and_a_rollback_puts_it_back(gke):
    start(gke, cubes=1)
    theirs = gke.add_slice("theirs", "2x2x1", ["k1-1h3"])["metadata"]["uid"]
    low = ask("low", "2x2x4", count=3)
    write_requests(low)
    turn()
    before = gke.partitions()
    write_requests(low, ask("high", "2x4x4", priority=9), ask("whole", "4x4x4", priority=9))
    assert codes(turn("--preempt", code=3)) == ["too-many-stops"]
    assert gke.deleted == []
    turn("--preempt --max-stops 3", code=3)
    assert gke.partitions() == {"high": ["k1-8h1"], "theirs": ["k1-1h3"]}
    assert "PAUSED" in run("rollback fleet.yaml").stdout
    run_json("apply fleet.yaml --yes")
    assert (gke.partitions(), gke.uids()["theirs"]) == (before, theirs)


def test_moves_make_room_around_a_foreign_slice(gke):
    start(gke, cubes=2)
    gke.add_slice("theirs", "2x2x1", ["k1-1h3"])
    gke.add_slice("blocker", "2x4x4", ["k1-8h1"])
    write_requests(small := ask("small", "2x4x4"))
    turn()
    gke.remove_slice("blocker")
    write_requests(small, ask("whole", "4x4x4"))
    turn("--max-moves 1 --max-stops 1")
    assert gke.partitions() == {"small": ["k1-8h1"], "whole": ["k2"], "theirs": ["k1-1h3"]}


def test_one_turn_serves_a_cluster_and_our_own_switches(gke):
    start(gke, cubes=1)
    managed = read("fleet.yaml")
    with Rig("sonic") as rig:
        rig.fleet()
        dump("fleet.yaml", managed | {"pods": [*managed["pods"], *rig.homes]})
        write_requests(ask("a", "4x4x4", pods=["block-a"]), ask("b", "4x4x8", pods=["east"]))
        assert [entry["ready"] for entry in turn()["slices"]] == [True, True]
        # A cluster that cannot be read does not hold up the repair of another pod.
        fleet = read("fleet.yaml")
        fleet["pods"][0]["control"]["context"] = "lost"
        dump("fleet.yaml", fleet)
        run("mark fleet.yaml failed east/c1")
        assert codes(turn(code=3)) == ["cluster-unreadable"]
        rig.slices = [planned()["b"]]
        assert rig.lit() == rig.wanted() and "c1" not in planned()["b"]["cubes"]
    assert gke.partitions() == {"a": ["k1"]}


def test_a_node_is_safe_to_pull_only_when_no_slice_holds_it(gke):
    start(gke, ask("a", "2x2x2"), cubes=1)
    gke.add_slice("theirs", "2x2x1", ["k1-1h15"])
    gke.stuck.add("a")
    [ours] = gke.partitions()["a"]
    turn()
    run("allocate fleet.yaml --release a")
    run_json("apply fleet.yaml --yes --timeout 0.2s", code=5)
    run("import kubernetes --out fleet.yaml")
    says = {n: run("status fleet.yaml plan --part", n).stdout for n in gke.nodes_of["k1"]}
    unsafe = {node for node, text in says.items() if not text.startswith("Safe")}
    assert unsafe == gke.nodes_of[ours] | gke.nodes_of["k1-1h15"]
