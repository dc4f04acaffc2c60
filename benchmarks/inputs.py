"""Seeded inputs for the benchmarks."""

from pathlib import Path
from random import Random

from tpuplan.capacity.workloads.production_mix import draw, mix_requests


def busy_fleet(folder: Path, pods: int, seed: int = 0, load: float = 1.1) -> tuple[Path, Path]:
    """Full v4 pods with 1% of hosts down, asked for 110% of their chips at three priorities."""
    random = Random(seed)
    hosts = [f"p{p}/c{c}/h{h}" for p in range(pods) for c in range(1, 65) for h in range(1, 17)]
    fleet = ["format: tpuplan/fleet/v1", "pods:"]
    fleet += [f"  - {{name: p{pod}, generation: v4, cubes: 64}}" for pod in range(pods)]
    fleet += ["failures:", *(f"  - {{host: {h}}}" for h in random.sample(hosts, len(hosts) // 100))]
    requests, mix, asked = (
        ["format: tpuplan/requests/v1", "slices:"],
        draw(mix_requests(), random),
        0,
    )
    while asked < load * 4096 * pods:
        request = next(mix)
        asked += request.chips
        terms = f"shape: {request.shape}, wiring: {request.wiring}, priority: {random.randrange(3)}"
        requests.append(f"  - {{name: job{len(requests) - 1}, {terms}}}")
    folder.mkdir(parents=True, exist_ok=True)
    paths = folder / "fleet.yaml", folder / "requests.yaml"
    for path, lines in zip(paths, (fleet, requests), strict=True):
        path.write_text("\n".join(lines) + "\n")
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
