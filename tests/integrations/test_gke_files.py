"""`import kubernetes` and `export gke`, with saved lists of nodes and Slices."""

import json
from pathlib import Path

import pytest
import yaml

from tests.cluster.controller import partitioned_node
from tests.nodes import PREFIX
from tests.support import allocate, ask, calls, codes, read, run, run_json, write
from tpuplan import load_fleet

OURS = {"labels": {"tpuplan/owner": "tpuplan"}}


def nodes(*cubes):
    return [partitioned_node(cube, number) for cube in cubes for number in range(16)]


def a_slice(name, *ids, shape="4x4x4", state="ACTIVE", **metadata):
    return {
        "kind": "Slice",
        "metadata": {"name": name, "uid": f"uid-{name}", **metadata},
        "spec": {"type": "tpu7x", "topology": shape, "partitionIds": list(ids)},
        "status": {"conditions": [{"type": "Ready", "reason": state}] if state else []},
    }


def saved(items, path="all.json"):
    data = {"apiVersion": "v1", "items": items, "kind": "List", "metadata": {"resourceVersion": ""}}
    return write(path, json.dumps(data) if path.endswith("json") else yaml.safe_dump(data))


def imported(*paths):
    run_json("import kubernetes", *paths, "--out fleet.yaml")
    return load_fleet("fleet.yaml").pods[0]


def states(pod):
    return {cube.name: cube.state for cube in pod.cubes if cube.state != "ready"}


def holders(pod):
    return {cube.name: cube.held_by for cube in pod.cubes if cube.held_by}


def steps(flags=""):
    result = run("export gke fleet.yaml plan --out out", flags)
    assert result.exit_code == 0, result.stderr
    commands = calls("out/apply.sh", "kubectl")
    return [(words[0], words[2]) for words in commands if words[0] != "wait"]


def test_json_yaml_and_separate_files_give_the_same_fleet():
    its_nodes = nodes("0010", "1e3", "no")
    slices = [
        a_slice("new", "0010", state=None),
        a_slice("part", "1e3-2h1", shape="2x2x2", state="FAILED", **OURS),
        a_slice("going", "no", deletionTimestamp="2026-01-01T00:00:00Z"),
    ]
    pod = imported(saved(its_nodes + slices))
    assert holders(pod) == {"0010": "new", "no": "going"}
    assert [(s.name, s.state, s.owner, s.partitions) for s in pod.slices] == [
        ("going", "DEACTIVATING", None, ("no",)),
        ("new", "NEW", None, ("0010",)),
        ("part", "FAILED", "tpuplan", ("1e3-2h1",)),
    ]
    first = Path("fleet.yaml").read_text()
    for paths in (
        [saved(its_nodes + slices, "all.yaml")],
        [saved(slices, "slices.yaml"), saved(its_nodes, "nodes.json")],
    ):
        Path("fleet.yaml").unlink()
        imported(*paths)
        assert Path("fleet.yaml").read_text() == first


def test_slices_outrank_labels_and_each_list_works_alone():
    its_nodes = nodes("k1", "k2", "k3")
    its_nodes[0]["metadata"]["labels"][PREFIX + "gke-tpu-slice"] = "stale"
    its_nodes[-1]["status"]["conditions"] = []
    assert holders(imported(saved([*its_nodes, a_slice("a", "k2")]))) == {"k2": "a"}
    pod = imported(saved([a_slice("b", "k1")]))
    assert (holders(pod), len(pod.failures)) == ({"k1": "b"}, 1)
    pod = imported(saved(its_nodes))
    assert (holders(pod), pod.slices) == ({"k1": "stale"}, None)
    pod = imported(saved(its_nodes), saved([], "none.json"))
    assert (holders(pod), pod.slices) == ({}, ())


def test_foreign_taints_and_missing_state_labels_cordon():
    its_nodes = nodes("k1", "k2", "k3", "k4", "k5")
    for number, effect in enumerate(["NoSchedule", "NoExecute", "PreferNoSchedule"]):
        its_nodes[16 * number]["spec"]["taints"].append({"key": "repair", "effect": effect})
    del its_nodes[48]["metadata"]["labels"][PREFIX + "gke-tpu-partition-4x4x4-state"]
    pod = imported(saved(its_nodes))
    assert (states(pod), pod.failures) == (dict.fromkeys(["k1", "k2", "k4"], "cordoned"), ())
    assert states(imported(saved(nodes("k1", "k2", "k3", "k4", "k5")))) == {}


def test_zones_and_reservations_reach_the_pod_unless_the_operator_set_them():
    its_nodes = nodes("k1")
    for each in its_nodes:
        labels = {"topology.kubernetes.io/zone": "us-c1", PREFIX + "reservation-name": "r1"}
        each["metadata"]["labels"] |= labels
    pod = imported(saved(its_nodes))
    assert (pod.zone, pod.reservation) == ("us-c1", "r1")
    write("fleet.yaml", Path("fleet.yaml").read_text().replace("us-c1", "mine"))
    assert imported(saved(its_nodes)).zone == "mine"


@pytest.mark.parametrize("form", ["json", "yaml"])
def test_an_empty_or_cut_list_is_refused_and_changes_nothing(form):
    path = saved(nodes("k1", "k2"), f"all.{form}")
    imported(path)
    before, text = Path("fleet.yaml").read_text(), path.read_text()
    page = {"kind": "NodeList", "metadata": {"continue": "more"}, "items": nodes("k1")}
    cut = text[: text.rfind("\n- ") if form == "yaml" else len(text) // 2]
    for bad in ("", cut, saved([], f"none.{form}").read_text(), json.dumps(page)):
        assert codes(run_json("import kubernetes", write(path, bad), "--out fleet.yaml", code=1))
        assert Path("fleet.yaml").read_text() == before


def test_cubes_that_vanish_together_are_cordoned_and_one_alone_has_failed():
    imported(saved(nodes("k1", "k2", "k3", "k4")))
    for _ in range(2):
        pod = imported(saved(nodes("k1", "k2")))
        assert (states(pod), pod.failures) == ({"k3": "cordoned", "k4": "cordoned"}, ())
    pod = imported(saved(nodes("k1", "k2", "k3")))
    assert (states(pod), [f.address for f in pod.failures]) == ({}, ["block-a/k4"])


def test_a_repaired_slice_is_deleted_once_and_not_while_it_activates():
    its_nodes = nodes("k1", "k2")
    imported(saved(its_nodes))
    allocate(ask("a", "4x4x4"))
    its_nodes[0]["status"]["conditions"] = []
    imported(saved([*its_nodes, a_slice("a", "k1", state="FAILED", **OURS)]))
    allocate()
    assert steps() == [("delete", "a"), ("apply", "a.yaml")]
    imported(saved([*its_nodes, a_slice("a", "k2", state="ACTIVATING", **OURS)]))
    assert steps() == [("apply", "a.yaml")]


def test_exporting_one_slice_deletes_no_other():
    imported(saved(nodes("k1", "k2", "k3")))
    placed = allocate(*(ask(name, "4x4x4") for name in "abc"))["slices"]
    failed = [a_slice(s["name"], *s["cubes"], state="FAILED", **OURS) for s in placed]
    imported(saved(failed))
    allocate(flags="--release c")
    assert steps("--slice a") == [("delete", "a"), ("apply", "a.yaml")]
    assert [name for verb, name in steps() if verb == "delete"] == ["a", "b", "c"]


def test_anothers_slice_of_the_same_name_is_neither_deleted_nor_applied_over():
    imported(saved(nodes("k1", "k2", "k3")))
    allocate(ask("a", "4x4x4"), ask("b", "4x4x4"))
    imported(saved([a_slice("a", "k3", state="FAILED")]))
    assert steps() == [("apply", "b.yaml")]


def test_an_adopted_slice_with_a_long_name_and_a_small_one_are_exported_as_they_are():
    long = "x" * 49
    imported(saved([*nodes("k1", "k2"), a_slice(long, "k1")]))
    allocate(ask("Big", "4x4x4", cubes=["k1"], resource_name=long), ask("small", "2x2x2"))
    assert sorted(steps()) == [("apply", "small.yaml"), ("apply", f"{long}.yaml")]
    small = read("out/small.yaml")
    assert small["metadata"]["labels"] == OURS["labels"]
    assert small["spec"] == {"type": "tpu7x", "topology": "2x2x2", "partitionIds": ["k2-2h0"]}


def test_a_slice_that_is_made_again_in_place_is_shown_with_its_owner():
    imported(saved(nodes("k1")))
    allocate(ask("a", "4x4x4", owner="ann"))
    imported(saved([a_slice("a", "k1", state="FAILED", **OURS)]))
    text = run("allocate fleet.yaml").stdout
    assert "Must restart\n  - a (owner ann): its Slice is FAILED" in text
