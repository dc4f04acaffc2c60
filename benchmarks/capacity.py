"""goodput, size and simulate, as whole processes."""

import json
from collections.abc import Iterator

from benchmarks.harness import Bench, Row
from benchmarks.inputs import busy_fleet


def rows(bench: Bench) -> Iterator[Row]:
    yield bench.row("`goodput`, the default table", bench.run("goodput"), 1.25)
    fleet, _ = busy_fleet(bench.folder, 256)
    yield bench.row("`goodput`, 256 busy pods", bench.run("goodput", fleet, repeats=3), 5)
    yield from _sizing(bench)
    pod, _ = busy_fleet(bench.folder, 1)
    common = "simulate", pod, "--repaired", "--published-rates", "2d", "--load", "92%"
    common += "--checkpoint-time", "5m", "--restart-time", "10m", "--format", "json"
    year = bench.run(*common, repeats=1)
    jobs = json.loads(year.stdout)["ocs"]["counts"]["jobs_arrived"]["mean"]
    yield bench.row(f"`simulate`, a pod-year of {jobs:,.0f} jobs, 4 runs of both wirings", year, 12)
    one, four = (
        bench.run(*common, "--runs", 1, "--workers", 1, "--days", days, repeats=1)
        for days in (365, 1460)
    )
    yield bench.row("the same, one run in one process", one)
    time, memory = four.units / one.units, four.mib / one.mib
    yield Row(
        "four years against one",
        f"{time:.1f}x the time, {memory:.2f}x the memory",
        "linear, flat",
        time < 5 and memory < 1.1,
    )


def _sizing(bench: Bench) -> Iterator[Row]:
    counts = {"8x16x16": 19, "8x8x16": 19, "8x8x8": 29, "4x4x8": 76, "2x2x4": 304}
    slices = [{"name": f"s{shape}", "shape": shape, "count": n} for shape, n in counts.items()]
    requests = bench.folder / "sizing.json"
    requests.write_text(json.dumps({"format": "tpuplan/requests/v1", "slices": slices}))
    run = bench.run("size", requests, "--host-availability", "99%", "--format", "json", repeats=3)
    pods = json.loads(run.stdout)["rows"][0]["ocs"]["pods"]
    yield bench.row(f"`size`, five shapes on {pods} pods, hosts at 99%", run, 30)
