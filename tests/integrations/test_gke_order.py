"""A Slice's partitions are compared in order, so the export must keep the grid's."""

from tests.nodes import cluster, save
from tests.support import allocate, ask, read, run_json


def refresh(nodes):
    run_json("import kubernetes", save(nodes), "--out fleet.yaml")


def exported_partitions(name):
    run_json("export gke fleet.yaml plan --out out")
    return read(f"out/{name}.yaml")["spec"]["partitionIds"]


def test_an_adopted_slice_is_exported_in_the_order_that_it_was_given():
    refresh(cluster("p1", "p2", "p3", "p4", "p5", "p6", "p7"))
    order = ["p5", "p2", "p7", "p1", "p6", "p3"]
    allocate(ask("train", "4x8x12", pods=["block-a"], cubes=order))
    assert exported_partitions("train") == order


def test_a_spare_is_exported_in_the_place_of_the_partition_that_it_replaces():
    nodes = cluster("p1", "p2", "p3", "p4")
    refresh(nodes)
    allocate(ask("train", "4x4x12", pods=["block-a"], cubes=["p1", "p2", "p3"]))
    assert exported_partitions("train") == ["p1", "p2", "p3"]

    nodes["p2"].pop()
    refresh(nodes)
    allocate()
    assert exported_partitions("train") == ["p1", "p4", "p3"]
