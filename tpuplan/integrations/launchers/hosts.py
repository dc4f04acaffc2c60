"""A slice's hosts in rank order, with their chips' coordinates."""

import json
from collections import defaultdict

from tpuplan.fabric.chips import chips_of
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Slice


def cannot_express(placed: Slice, pod: Pod) -> str | None:
    if pod.managed and not all(cube and cube.hosts for cube in map(pod.cube, placed.held)):
        return f"is in the managed pod {pod.name}, whose host positions are not known"
    return None


def files(placed: Slice, pod: Pod) -> dict[str, str]:
    coordinates = defaultdict(list)
    for point, chip in chips_of(placed, pod).items():
        coordinates[chip.host, chip.cube].append(point)
    hosts = [
        {"rank": rank, "host": host, "cube": cube, "chips": chips}
        for rank, ((host, cube), chips) in enumerate(coordinates.items())
    ]
    document = {
        "slice": placed.name,
        "pod": pod.name,
        "shape": str(placed.shape),
        "wiring": placed.wiring,
        "twist": placed.twist._asdict(),
        "hosts": hosts,
    }
    return {
        f"{placed.name}.json": json.dumps(document, indent=1) + "\n",
        f"{placed.name}.txt": "".join(f"{host}\n" for host, _ in coordinates),
    }
