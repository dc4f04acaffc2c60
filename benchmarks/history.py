"""Reading a long history: 100,000 repairs, spread over 1,000 slices."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import tpuplan
from benchmarks.harness import Bench, Row

ENTRIES = 100_000
_FLEET = """\
format: tpuplan/fleet/v1
pods: [{name: east, generation: v4, cubes: 16}]
"""


def rows(bench: Bench) -> Iterator[Row]:
    plan, start = bench.folder / "plan", datetime(2027, 1, 1, tzinfo=UTC)
    line = _a_real_repair(bench)
    with (plan / "history.jsonl").open("w") as stream:
        for serial in range(1, ENTRIES + 1):
            time = f"{start + timedelta(minutes=serial):%Y-%m-%dT%H:%M:%SZ}"
            line["events"][0]["slice"] = f"job-{serial % 1000}"
            print(json.dumps(line | {"serial": serial, "time": time}), file=stream)
    size = (plan / "history.jsonl").stat().st_size >> 20
    yield bench.row(f"`log`, {ENTRIES:,} entries in {size} MiB", bench.run("log", plan), 6)
    yield bench.row("the same, with `--slice`", bench.run("log", plan, "--slice", "job-7"), 4)
    yield bench.row("the same, as JSON", bench.run("log", plan, "--format", "json"), 10)


def _a_real_repair(bench: Bench) -> dict:
    path, store = bench.folder / "fleet.yaml", tpuplan.PlanStore(bench.folder / "plan")
    path.write_text(_FLEET)
    store.save(tpuplan.allocate(tpuplan.load_fleet(path), [tpuplan.make_request("job", "8x8x8")]))
    fleet = tpuplan.mark(path, "failed", ["east/c1/h5"]).fleet
    store.update(lambda running: tpuplan.allocate(fleet, previous=running))
    return tpuplan.log(store.path).entries[-1].data
