"""The brake, the limit on stops, `rollback` and what `sync` claims, on a cluster."""

from tests.cluster.steps import codes, planned, start, turn
from tests.live.turns import mark, report
from tests.support import ask, run_json, write_requests

FIVE = ask("a", "4x4x4", count=5, pods=["block-a"])


def test_a_block_whose_nodes_all_look_dead_is_held_while_another_goes_on(gke):
    gke.add_cubes("m1", "m2", "m3", block="block-b")
    other = ask("b", "4x4x4", pods=["block-b"])
    start(gke, FIVE, other, cubes=6)
    before = planned()
    for name, entry in before.items():
        gke.set_ready(f"{entry['cubes'][0]}-n0", False, fails_its_slice=name == "b")
    write_requests(FIVE, other, ask("new", "4x4x4"), ask("waits", "4x4x4", pods=["block-a"]))
    assert codes(turn(code=3)) == codes(turn(code=1)) == ["brake"]
    assert gke.deleted == [("b", "FAILED")] and planned()["new"]["pod"] == "block-b"
    assert "waits" not in gke.slices()
    assert [e["slice"] for e in run_json("allocate fleet.yaml")["events"]] == ["waits"]
    assert codes(turn()) == ["at-risk"] and "waits" in gke.slices()


def test_slices_that_gke_calls_failed_do_not_count(gke):
    start(gke, FIVE, cubes=10)
    used = [entry["cubes"][0] for entry in planned().values()]
    for cube in used[:4]:
        gke.set_ready(f"{cube}-n0", False, fails_its_slice=False)
    assert codes(turn()) == ["at-risk"]
    for cube in used:
        gke.set_ready(f"{cube}-n0", False)
    assert codes(turn()) == []
    assert [state for _, state in gke.deleted] == ["FAILED"] * 5


def test_one_cube_with_11_small_slices_dies(gke):
    start(gke, *(ask(f"s{n}", "2x2x1") for n in range(11)), cubes=2)
    assert {entry["cubes"][0] for entry in planned().values()} == {"k1"}
    for number in range(16):
        gke.set_ready(f"k1-n{number}", False)
    turn()
    assert [ids[0][:2] for ids in gke.partitions().values()] == ["k2"] * 11


def test_one_of_two_stops_is_made(gke):
    start(gke, ask("a", "4x4x4"), ask("b", "4x4x4"))
    mark("draining", "block-a/k1", "block-a/k2")
    assert codes(turn("--max-stops 1", code=3)) == ["too-many-stops"]
    assert gke.deleted == [("a", "ACTIVE")]


def test_an_edited_shape_is_a_blocker_and_a_rollback_pauses(gke):
    start(gke, ask("a", "4x4x4"))
    write_requests(ask("a", "4x4x8"), ask("b", "4x4x4"))
    assert codes(turn(code=3)) == [report()["blockers"][0]["code"]] == ["changed-request"]
    run_json("rollback fleet.yaml")
    assert codes(turn(code=1)) == ["paused"] and list(planned()) == ["a"]
