import json
import re
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import networkx as nx
import pytest

from tests.nodes import cluster, label, save
from tests.oracles import torus_graph
from tests.support import (
    allocate,
    ask,
    by_name,
    calls,
    cubes,
    pod,
    read,
    run,
    run_json,
    write_fleet,
)
from tpuplan.integrations.gke.rules import resource_name


def kubectl_steps():
    run_json("export gke fleet.yaml plan --out out")
    return [(words[0], words[2].split("/")[-1]) for words in calls("out/apply.sh", "kubectl")]


def show_in_cluster(nodes):
    for each in nodes.values():
        label(each, "gke-tpu-slice", "")
    for resource in map(read, Path("out").glob("*.yaml")):
        for cube in resource["spec"]["partitionIds"]:
            label(nodes[cube], "gke-tpu-slice", resource["metadata"]["name"])
    run("import kubernetes", save(nodes), "--out fleet.yaml")


def test_the_gke_workflow_over_several_turns():
    nodes = cluster("p1", "p2", "p3", "0004", "p5")
    run("import kubernetes", save(nodes), "--out fleet.yaml")
    wanted = ask("Train A", "4x4x8"), ask("b", "4x4x4")
    refused = allocate(*wanted, ask("twist", "4x4x8_T"), ask("small", "2x2x1"), code=3)
    assert (
        all("GKE" in entry["reason"] for entry in refused["unplaced"])
        and not Path("plan/switches").exists()
    )
    train = resource_name("Train A")
    assert kubectl_steps() == [("apply", "b.yaml"), ("apply", f"{train}.yaml")]
    assert read(f"out/{train}.yaml")["spec"] == {
        "type": "tpu7x",
        "topology": "4x4x8",
        "partitionIds": ["0004", "p1"],
    }

    show_in_cluster(nodes)
    second = allocate(*wanted)
    assert (second["slices"], second["restarts"]) == (refused["slices"], [])
    assert {verb for verb, _ in kubectl_steps()} == {"apply"}

    nodes["p1"].pop()
    show_in_cluster(nodes)
    allocate(flags="--release b")
    assert kubectl_steps() == [
        ("delete", "b"),
        ("delete", train),
        ("wait", "b"),
        ("wait", train),
        ("apply", f"{train}.yaml"),
    ]
    assert not Path("out/b.yaml").exists()
    assert not allocate()["changed"]  # its cube is ours although the cluster still shows `b`
    show_in_cluster(nodes)
    assert ("delete", train) not in kubectl_steps()


def test_resource_names_are_valid_and_distinct():
    names = [
        "a b",
        "a_b",
        "a-b",
        "a/1",
        "a-1",
        "9lives",
        "東",
        "西",
        "x" * 200,
        "x" * 201,
        "-",
        "a; b",
    ]
    made = [resource_name(name) for name in names]
    assert len(set(made)) == len(names) and "a-b" in made
    assert all(re.fullmatch(r"[a-z]([-a-z0-9]{0,47}[a-z0-9])?", name) for name in made)


def test_a_target_refuses_by_name_what_it_cannot_express():
    write_fleet(pod(generation="tpu7x"), pod("old"))
    allocate(
        ask("fine", "4x4x4", pods=["east"]),
        ask("twist", "4x4x8_T", pods=["east"]),
        ask("four", "v4-128"),
    )
    problems = run_json("export gke fleet.yaml plan --out out", code=1)["problems"]
    assert [problem["slice"] for problem in problems] == ["four", "twist"] and not Path(
        "out"
    ).exists()
    assert run_json("export gke fleet.yaml plan --out out --slice fine")["files"] == [
        "apply.sh",
        "fine.yaml",
    ]


@pytest.fixture
def hosts():
    write_fleet(pod(cubes=cubes(3, c2={"hosts": "n[01-16]"})), failed=["host east/c3/h1"])
    allocate(ask("t", "4x4x8"), ask("g", "2x2x2", count=2))
    run_json("export hosts fleet.yaml plan --out out")
    return json.loads(Path("out/t.json").read_text())["hosts"]


def test_hosts_in_rank_order_cover_the_slice(hosts):
    assert sorted(tuple(chip) for host in hosts for chip in host["chips"]) == list(
        product(range(4), range(4), range(8))
    )
    assert [host["host"] for host in hosts] == Path("out/t.txt").read_text().split()
    assert (hosts[0]["host"], hosts[0]["chips"][0]) == ("east/c1/h1", [0, 0, 0])
    assert next(host["host"] for host in hosts if [3, 1, 6] in host["chips"]) == "n11"
    assert Path("out/g/1.txt").read_text().split() == ["east/c3/h3", "east/c3/h4"]


def test_jax_builds_a_mesh_from_the_coordinates(hosts):
    from jax.experimental import mesh_utils

    devices = [
        SimpleNamespace(
            id=4 * h["rank"] + n,
            coords=chip,
            core_on_chip=0,
            process_index=h["rank"],
            platform="tpu",
            device_kind="TPU v4",
        )
        for h in hosts
        for n, chip in enumerate(h["chips"])
    ]
    mesh = mesh_utils.create_device_mesh((4, 32), devices)
    assert all(len({tuple(d.coords[2:]) for d in column}) == 1 for column in mesh.T)
    with pytest.raises(NotImplementedError):
        mesh_utils.create_device_mesh((2, 64), devices)


def test_graphml_is_the_torus_less_its_missing_link():
    write_fleet(pod(cubes=2), failed=["link east/c1/z12+"])
    assert by_name(allocate(ask("<b>", "4x4x8_T"))["slices"])["<b>"]["state"] == "degraded"
    run_json("export graphml fleet.yaml plan --out out")
    graph = nx.relabel_nodes(
        nx.read_graphml("out/<b>.graphml"), lambda n: tuple(map(int, n.split(".")))
    )
    expected = torus_graph((4, 4, 8), (0, 4, 4))
    expected.remove_edge((1, 2, 7), (1, 2, 0))  # the degraded cube comes last
    assert set(map(frozenset, graph.edges)) == set(map(frozenset, expected.edges))
    assert graph.graph["slice"] == "<b>"


def test_somebody_elses_slice_is_never_deleted_for_its_name():
    nodes = cluster("p1", "p2")
    run("import kubernetes", save(nodes), "--out fleet.yaml")
    allocate(ask("a", "4x4x4"))
    allocate(flags="--release a")
    label(nodes["p2"], "gke-tpu-slice", "a")
    run("import kubernetes", save(nodes), "--out fleet.yaml")
    assert (
        "still has a Slice named a" in allocate(ask("a", "4x4x4"), code=3)["unplaced"][0]["reason"]
    )
    assert kubectl_steps() == []
    assert allocate(ask("a", "4x4x4", cubes=["p2"]))["slices"][0]["cubes"] == ["p2"]
    assert kubectl_steps() == [("apply", "a.yaml")]
