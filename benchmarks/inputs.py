"""Seeded inputs for the benchmarks."""

from collections.abc import Mapping
from pathlib import Path
from random import Random

from tpuplan.capacity.workloads.production_mix import draw, mix_requests

CUBES = {"v4": 64, "v5p": 140, "tpu7x": 144}
# Cubes, and a shape that has so many.
USUAL_SHAPES = {6: "4x8x12", 8: "8x8x8", 12: "8x8x12", 16: "8x8x16", 24: "8x12x16", 32: "8x16x16"}
EVERY_SIZE = {cubes: f"4x4x{4 * cubes}" for cubes in range(6, 33)}


def busy_fleet(folder: Path, pods: int, seed: int = 0, load: float = 1.1) -> tuple[Path, Path]:
    """Full v4 pods with 1% of hosts down, asked for 110% of their chips at three priorities."""
    random = Random(seed)
    fleet = _v4_pods(pods, random)
    requests: list[str] = []
    mix, asked = draw(mix_requests(), random), 0
    while asked < load * 4096 * pods:
        request = next(mix)
        asked += request.chips
        requests.append(
            f"shape: {request.shape}, wiring: {request.wiring}, priority: {random.randrange(3)}"
        )
    return _write(folder, fleet, requests)


def ranked_queue(folder: Path, pods: int, requests: int, seed: int = 0) -> tuple[Path, Path]:
    """The pods of a busy fleet, and requests in the production mix with a priority each."""
    random = Random(seed)
    fleet = _v4_pods(pods, random)
    ranked = zip(
        random.sample(range(requests), requests), draw(mix_requests(), random), strict=False
    )
    terms = [f"shape: {r.shape}, wiring: {r.wiring}, priority: {rank}" for rank, r in ranked]
    return _write(folder, fleet, terms)


def large_slices(
    folder: Path,
    pods: int,
    seed: int = 0,
    *,
    generation: str = "v4",
    shapes: Mapping[int, str] = USUAL_SHAPES,
    lopsided: bool = False,
    rules: bool = False,
) -> tuple[Path, Path]:
    """Pods asked for 110% of their cubes in slices of 6 to 32, at three priorities.

    A lopsided pod has lost up to two thirds of its cubes. The rules are two zones, spares, degraded
    cubes, and some requests that are pinned, zoned, strict or gangs.
    """
    random, size = Random(seed), CUBES[generation]
    fleet, failures, free = ["pods:"], [], 0
    for pod in range(pods):
        lost = int(random.random() ** 2 * size * 2 / 3) if lopsided else 0
        failures += [f"  - {{cube: p{pod}/c{cube + 1}}}" for cube in range(lost)]
        free += size - lost
        more = f", zone: z{pod % 2}, spares: {random.randrange(2)}" if rules else ""
        fleet.append(f"  - {{name: p{pod}, generation: {generation}, cubes: {size}{more}}}")
        if rules and random.random() < 0.2:
            degraded = range(random.randint(1, 3))
            failures += [f"  - {{link: p{pod}/c{size - cube}/x00+}}" for cube in degraded]
    requests, asked = [], 0
    while asked < 1.1 * free:
        cubes = random.choice(list(shapes))
        count, more = _rule(random, pods) if rules and random.random() < 0.05 else (1, "")
        requests.append(f"shape: {shapes[cubes]}, priority: {random.randrange(3)}{more}")
        asked += cubes * count
    return _write(folder, fleet + ["failures:"] * bool(failures) + failures, requests)


def _rule(random: Random, pods: int) -> tuple[int, str]:
    return random.choice(
        [
            (1, f", pods: [p{random.randrange(pods)}]"),
            (1, f", zone: z{random.randrange(2)}"),
            (1, ", resilient: false"),
            (3, ", count: 3"),
            (4, ", count: 4, min_count: 2"),
        ]
    )


def _v4_pods(pods: int, random: Random) -> list[str]:
    hosts = [f"p{p}/c{c}/h{h}" for p in range(pods) for c in range(1, 65) for h in range(1, 17)]
    return [
        "pods:",
        *(f"  - {{name: p{pod}, generation: v4, cubes: 64}}" for pod in range(pods)),
        "failures:",
        *(f"  - {{host: {host}}}" for host in random.sample(hosts, len(hosts) // 100)),
    ]


def _write(folder: Path, fleet: list[str], requests: list[str]) -> tuple[Path, Path]:
    slices = [f"  - {{name: job{number}, {terms}}}" for number, terms in enumerate(requests, 1)]
    folder.mkdir(parents=True, exist_ok=True)
    paths = folder / "fleet.yaml", folder / "requests.yaml"
    paths[0].write_text("\n".join(["format: tpuplan/fleet/v1", *fleet, ""]))
    paths[1].write_text("\n".join(["format: tpuplan/requests/v1", "slices:", *slices, ""]))
    return paths


def named_fleet(path: Path, pods: int) -> Path:
    """Full v4 pods that list every cube and every host's name."""
    lines = ["format: tpuplan/fleet/v1", "pods:"]
    for pod in range(pods):
        lines += [f"  - name: p{pod}", "    generation: v4", "    cubes:"]
        for port in range(1, 65):
            hosts = ", ".join(f"tpu-{pod}-{port}-{host}" for host in range(1, 17))
            lines.append(f"      - {{name: rack{port}, port: {port}, hosts: [{hosts}]}}")
    path.write_text("\n".join(lines) + "\n")
    return path
