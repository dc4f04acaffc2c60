"""A slice's hosts in rank order, with their chips' coordinates."""

import json
from collections import defaultdict

from tpuplan.fabric.chips import chips_of
from tpuplan.model.fleet import Pod
from tpuplan.model.holding import on_its_block
from tpuplan.model.plan import Slice


def cannot_express(placed: Slice, pod: Pod) -> str | None:
    is_named = all(cube and cube.hosts for cube in map(pod.cube, placed.held))
    if placed.partition or (pod.managed and not is_named):
        return f"is in the managed pod {pod.name}, whose host positions are not known"
    return None


def in_rank_order(placed: Slice, pod: Pod) -> list[str]:
    """Where their positions are not known, the nodes of a managed pod are in the order of names."""
    if not cannot_express(placed, pod):
        return list(dict.fromkeys(chip.host for chip in chips_of(placed, pod)))
    cubes = (cube for cube in map(pod.cube, placed.held) if cube)
    mask = on_its_block(pod, placed).mask
    return [node for cube in cubes if cube.partitions for node in cube.partitions.nodes_in(mask)]


def files(placed: Slice, pod: Pod) -> dict[str, str]:
    coordinates = defaultdict(list)
    for chip in chips_of(placed, pod):
        coordinates[chip.host, chip.cube].append(chip.point or chip.inside)
    key = "chips" if placed.topology.has_axes else "chips_in_cube"
    hosts = [
        {"rank": rank, "host": host, "cube": cube, key: chips}
        for rank, ((host, cube), chips) in enumerate(coordinates.items())
    ]
    document = {
        "slice": placed.name,
        "pod": pod.name,
        "shape": str(placed.shape),
        "wiring": placed.wiring,
        **placed.topology.recorded,
        "hosts": hosts,
    }
    return {
        f"{placed.name}.json": json.dumps(document, indent=1) + "\n",
        f"{placed.name}.txt": "".join(f"{host}\n" for host, _ in coordinates),
    }
