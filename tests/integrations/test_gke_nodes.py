"""Taints, reservations, stale nodes and other schedulers' Slices, from saved lists."""

import pytest

from tests.cluster.controller import partitioned_node
from tests.nodes import cluster, label, save
from tests.support import allocate, ask, read, run, run_json


def imported(cubes, flags=""):
    return run_json("import kubernetes", save(cubes), "--out fleet.yaml", flags)


def test_a_taint_that_every_node_has_is_named_and_can_be_tolerated_for_good():
    cubes = cluster("a", "b")
    for node in (*cubes["a"], *cubes["b"]):
        node["spec"]["taints"] = [{"key": "example.org/team", "effect": "NoSchedule"}]
    assert "--tolerate example.org/team" in str(imported(cubes)["notes"])
    allocate(ask("job", "4x4x8"), code=3)
    imported(cubes, "--tolerate example.org/team")
    assert not imported(cubes)["changed"]
    allocate(ask("job", "4x4x8"))


def test_no_slice_spans_two_reservations():
    cubes = cluster("a", "b", "c")
    for name, reservation in zip("abc", ["one", "one", "two"], strict=True):
        label(cubes[name], "reservation-name", reservation)
    imported(cubes)
    assert not imported(cubes)["changed"]
    result = allocate(ask("wide", "4x4x12"), ask("x", "4x4x8"), ask("y", "4x4x4"), code=3)
    assert {s["pod"]: s["cubes"] for s in result["slices"]} == {
        "block-a": ["a", "b"],
        "block-a.two": ["c"],
    }


@pytest.mark.parametrize("has_ids", [False, True])
def test_a_stale_seventeenth_node_is_passed_over(has_ids):
    nodes, (stale, *_) = (
        [partitioned_node("a", n) for n in range(16)] if has_ids else cluster("a")["a"]
        for _ in "12"
    )
    stale["metadata"]["name"], stale["status"]["conditions"][0]["status"] = "a-old", "Unknown"
    found = imported({"a": [stale, *nodes]})
    assert found["failures"] == 0 and "Passed over a-old" in str(found["notes"])
    stale["status"]["conditions"][0]["status"] = "True"
    imported({"a": [stale, *nodes]})
    assert read("fleet.yaml")["pods"][0]["cubes"][0]["state"] == "cordoned"


def test_a_node_that_was_never_seen_gets_no_name():
    imported({"a": [partitioned_node("a", number) for number in range(15)]})
    fleet = read("fleet.yaml")
    assert fleet["failures"][0]["note"] == "its node is missing"
    names = set(fleet["pods"][0]["cubes"][0]["partitions"]["nodes"].split())
    assert names == {f"a-n{number}" for number in range(15)} | {"?"}


@pytest.mark.parametrize(
    ("mark", "name"),
    [
        ({"accelerator.gke.io/owner-workload-name": "w"}, "Kueue"),
        ({"cloud.google.com/managed-by": "slice-scheduler"}, "slice-scheduler"),
    ],
)
def test_another_schedulers_slice_is_never_adopted(mark, name):
    def active(called, cube, annotations):
        spec = {"type": "tpu7x", "topology": "4x4x4", "partitionIds": [cube]}
        status = {"conditions": [{"type": "Ready", "reason": "ACTIVE"}]}
        metadata = {"name": called, "uid": called, "annotations": annotations}
        return {"kind": "Slice", "metadata": metadata, "spec": spec, "status": status}

    imported(cluster("a", "b") | {"": [active("theirs", "a", mark), active("by-hand", "b", {})]})
    adopted = run("adopt fleet.yaml --out found.yaml")
    assert [entry["name"] for entry in read("found.yaml")["slices"]] == ["by-hand"]
    assert f"theirs is {name}'s" in adopted.output
    pinned = ask("mine", "4x4x4", cubes=["a"], resource_name="theirs")
    assert not allocate(pinned, code=3)["slices"]
