"""Every field of each export, and what an export says that it left out."""

import json
import re
from collections import Counter
from pathlib import Path

import networkx as nx
import pytest

from tests.support import allocate, ask, calls, cubes, pod, read, run_json, write_fleet


def export(target, flags="", code=0):
    return run_json("export", target, "fleet.yaml plan --out out", flags, code=code)


def managed(**changes):
    partitions = [{"name": f"c{n}", **changes.get(f"c{n}", {})} for n in range(1, 5)]
    return pod("block", partitions, "tpu7x", managed="gke")


def test_a_slice_resource_is_whole():
    write_fleet(managed())
    allocate(ask("Train", "4x4x8", cubes=["c3", "c1"]))
    export("gke")
    assert read("out/train.yaml") == {
        "apiVersion": "accelerator.gke.io/v1beta1",
        "kind": "Slice",
        "metadata": {
            "name": "train",
            "labels": {"tpuplan/owner": "tpuplan"},
            "annotations": {"tpuplan/slice": "Train"},
        },
        "spec": {"type": "tpu7x", "topology": "4x4x8", "partitionIds": ["c3", "c1"]},
    }


def test_gke_passes_over_other_pods_unless_their_slice_is_asked_for():
    write_fleet(managed(), pod(cubes=1))
    allocate(ask("theirs", "4x4x8", pods=["block"]), ask("ours", "4x4x4", pods=["east"]))
    result = export("gke")
    assert result["files"] == ["apply.sh", "theirs.yaml"]
    assert "does not manage: ours" in result["notes"][0] and "apply.sh" in result["notes"][1]
    (problem,) = export("gke", "--slice ours", code=1)["problems"]
    assert problem["code"] == "unsupported" and "ours is v4" in problem["message"]


@pytest.mark.parametrize(
    ("held", "deleted"), [(["c3", "c1"], False), (["c3"], False), (["c3", "c2"], True)], ids=str
)
def test_a_slice_is_made_again_only_if_the_cluster_shows_it_on_a_foreign_cube(held, deleted):
    write_fleet(managed())
    allocate(ask("a", "4x4x8", cubes=["c3", "c1"]))
    write_fleet(managed(**{cube: {"held_by": "a"} for cube in held}))
    export("gke")
    verbs = [words[0] for words in calls("out/apply.sh", "kubectl")]
    assert verbs == ["delete", "wait"] * deleted + ["apply"]


def test_a_broken_slice_is_left_out_and_named():
    write_fleet(pod(cubes=3))
    allocate(ask("hurt", "4x4x8"), ask("well", "4x4x4"))
    write_fleet(pod(cubes=3), failed=["cube east/c2"])
    allocate(code=4)
    result = export("hosts")
    assert result["files"] == ["well.json", "well.txt"]
    assert result["notes"] == ["Left out, as broken: hurt."]


def test_a_hosts_file_is_whole():
    write_fleet(pod(cubes=cubes(2, c2={"hosts": "n[01-16]"})))
    allocate(ask("m", "2x2x2", cubes=["c2"], origin=[2, 0, 2]))
    export("hosts")
    document = json.loads(Path("out/m.json").read_text())
    assert [document[key] for key in ("slice", "pod", "shape", "wiring")] == [
        "m", "east", "2x2x2", "mesh"
    ]  # fmt: skip
    assert document["hosts"] == [
        {
            "rank": z,
            "host": host,
            "cube": "c2",
            "chips": [[x, y, z] for x in (0, 1) for y in (0, 1)],
        }
        for z, host in enumerate(["n11", "n12"])
    ]


def test_hosts_of_a_managed_pod_are_exported_only_where_the_fleet_names_them():
    write_fleet(managed(c3={"hosts": "n[01-16]"}, c4={"hosts": "m[01-16]"}))
    allocate(ask("half", "4x4x8", cubes=["c3", "c1"]), ask("named", "4x4x4", cubes=["c4"]))
    assert [problem["slice"] for problem in export("hosts", code=1)["problems"]] == ["half"]
    assert export("hosts", "--slice named")["files"] == ["named.json", "named.txt"]
    export("graphml", "--slice half")
    chips = nx.read_graphml("out/half.graphml").nodes
    assert (chips["3.1.2"].get("host"), chips["3.1.6"].get("host")) == ("n11", None)


def test_a_graph_says_where_each_chip_is_and_what_each_link_is():
    write_fleet(pod(cubes=3))
    allocate(ask("t", "4x4x8", cubes=["c3", "c1"]))
    export("graphml")
    graph = nx.read_graphml("out/t.graphml")
    assert [graph.graph[key] for key in ("slice", "pod", "shape")] == ["t", "east", "4x4x8"]
    assert graph.nodes["3.1.6"] == {"x": 3, "y": 1, "z": 6, "cube": "c1", "host": "east/c1/h11"}
    assert graph.edges["3.1.6", "0.1.6"] == {"axis": "x", "kind": "optical", "switch": "x12"}
    assert graph.edges["3.1.6", "3.2.6"] == {"axis": "y", "kind": "electrical"}
    kinds = Counter(kind for *_, kind in graph.edges(data="kind"))
    assert kinds == {"optical": 2 * 48, "electrical": 2 * 144}


def test_a_graph_records_its_twist():
    write_fleet(pod(cubes=2))
    allocate(ask("t", "4x4x8_T"))
    export("graphml")
    assert re.findall("[0-9]+", nx.read_graphml("out/t.graphml").graph["twist"]) == ["0", "4", "4"]


@pytest.mark.parametrize(
    ("target", "circuits"), [("sonic", "1A-3B 3A-1B"), ("polatis", "1>139 3>137")]
)
def test_a_script_states_its_switch_and_the_table_that_it_assumes(target, circuits):
    write_fleet(pod(cubes=3))
    allocate(ask("t", "4x4x8", cubes=["c3", "c1"]))
    allocate(flags="--slice more=4x4x4")
    export(target)
    lines = Path("out/east/z12.sh").read_text().splitlines()
    comment = " ".join(line[2:] for line in lines if line.startswith("# "))
    assert "east/z12" in comment and "the plan before this one" in comment
    assert comment.endswith(f": {circuits}")


def test_switches_and_pods_that_get_no_commands_are_named():
    write_fleet(managed(), pod(cubes=1), failed=["switch east/y30"])
    allocate(ask("t", "4x4x4", pods=["east"]))
    counted, failed, left = export("sonic")["notes"]
    assert ": 47." in counted and "east/y30: failed" in failed and "block: managed" in left
