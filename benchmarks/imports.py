"""Importing a full tpu7x pod's nodes, each about as large as a real one."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Bench, Row
from tests.nodes import cluster, save


def rows(bench: Bench) -> Iterator[Row]:
    cubes = cluster(*(f"{number:032x}" for number in range(144)))
    for node in (node for nodes in cubes.values() for node in nodes):
        node["metadata"]["labels"] |= {f"example.com/label-{n}": "value" for n in range(30)}
        node["status"]["images"] = [
            {"names": [f"example.com/image-{n}@sha256:{'0' * 64}"], "sizeBytes": n}
            for n in range(25)
        ]
    nodes, fleet = save(cubes, bench.folder / "nodes.json"), bench.folder / "fleet.yaml"
    command = "import", "kubernetes", nodes, "--out", fleet
    first = bench.run(*command, before=partial(fleet.unlink, missing_ok=True))
    yield bench.row(
        f"`import kubernetes`, 2,304 nodes in {nodes.stat().st_size >> 20} MiB", first, 3
    )
    yield bench.row("the same, onto its fleet file", bench.run(*command), 3)
