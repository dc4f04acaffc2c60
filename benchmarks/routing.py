"""Routing tables: their load beside the ideal and other routers, and their speed."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce
from itertools import chain, product

from benchmarks.harness import Bench, Row
from benchmarks.opensm import opensm_load
from tpuplan.network.routing.ports import neighbours
from tpuplan.network.topology_search import topology_of
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring

_LOADS = [("4x4x8", "regular"), ("4x4x8", "twisted"), ("4x8x8", "twisted"), ("4x4x16", "best")]
_OPENSM = [("nue", 2), ("nue", 8), ("lash", 4)]


def rows(bench: Bench) -> Iterator[Row]:
    bench.run("analyze", "4x4x8_synthesized", "--fail", "x00", repeats=1)  # fills numba's cache
    for shape, wiring in _LOADS:
        yield _load_row(bench, shape, wiring)
    for shape, target, repeats in (("4x4x8_twisted", 3, 5), ("8x8x8", 20, 1)):
        run = bench.run("analyze", shape, "--routed", repeats=repeats)
        yield bench.row(f"`analyze {shape} --routed`", run, target)
    run = bench.run("analyze", "16x16x16", "--fail", "c1/x00+", "--fail", "c4/z11+", repeats=1)
    yield bench.row("`analyze 16x16x16`, two links down", run, 10)
    for wiring in ("regular", "synthesized"):
        yield from _full_pod(bench, wiring)


def _load_row(bench: Bench, shape: str, wiring: str) -> Row:
    run = bench.run("analyze", shape, "--wiring", wiring, "--routed", "--format=json", repeats=1)
    found = json.loads(run.stdout)
    ideal, routed = found["all_to_all"]["link_load"], found["routed"]["link_load"]
    graph = ChipGraph(topology_of(Shape(*map(int, shape.split("x"))), Wiring(wiring)))
    parts = [
        f"{routed}; ideal {ideal:.1f}",
        "dimension order {}, or {:.1f} with ties split".format(*_dimension_order(graph)),
    ]
    for engine, lanes in _OPENSM:
        folder = bench.folder / f"{shape}-{wiring}-{engine}-{lanes}"
        folder.mkdir()
        try:
            load: object = opensm_load(neighbours(graph), engine, lanes, folder)
        except RuntimeError:
            load = "failed"
        parts += [f"{engine} on {lanes} lanes {load}"] * (load is not None)
    is_met = routed <= max(1.02 * ideal, ideal + 1)
    return Row(f"link load of {wiring} {shape}, 2 VCs", "; ".join(parts), "within 2%", is_met)


def _dimension_order(graph: ChipGraph) -> tuple[int, float]:
    """Shortest routes along x, then y, then z. With ties one way, and split as no table can."""
    ahead, ways = neighbours(graph).tolist(), defaultdict(list)
    for steps in product(*(range(-length, length + 1) for length in graph.topology.shape)):
        ports = [2 * axis + (n < 0) for axis, n in enumerate(steps) for _ in range(abs(n))]
        ways[reduce(lambda chip, port: ahead[chip][port], ports, 0)].append(ports)
    one_way, load = [0] * 6, [0.0] * 6  # every chip routes alike
    for its in ways.values():
        fewest = min(map(len, its))
        shortest = [ports for ports in its if len(ports) == fewest]
        for port in shortest[0]:
            one_way[port] += 1
        for port in chain(*shortest):
            load[port] += 1 / len(shortest)
    return max(one_way), max(load)


def _full_pod(bench: Bench, wiring: str) -> Iterator[Row]:
    fleet, plan, out = (bench.folder / name for name in ("pod.yaml", wiring, f"{wiring}-routes"))
    fleet.write_text("format: tpuplan/fleet/v1\npods: [{name: p, generation: v4, cubes: 64}]\n")
    bench.run("allocate", fleet, "--slice", f"all=16x16x16_{wiring}", "--out", plan, repeats=1)
    run = bench.run("export", "routes", fleet, plan, "--out", out, repeats=1)
    load = (out / "all.yaml").read_text().partition("\nlink_load: ")[2].split()[0]
    measured = f"{run.seconds:.0f} s, {run.mib:.0f} MiB; load {int(load):,}"
    is_met = run.seconds <= 300 and run.mib <= 1024
    yield Row(f"`export routes`, {wiring} 16x16x16", measured, "5 min, 1 GiB", is_met)
    run = bench.run("verify", fleet, plan, "--routes", out, repeats=1)
    yield bench.row("`verify --routes` of that", run, 20)
