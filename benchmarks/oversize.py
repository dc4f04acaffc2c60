"""How soon a file that is over a limit is refused."""

import json
from collections.abc import Callable, Iterator

from benchmarks.harness import TPUPLAN, Bench, Row, median_run
from tpuplan.model import limits

REQUESTS = "format: tpuplan/requests/v1\nslices:\n"
FLEET = "format: tpuplan/fleet/v1\npods:\n"
POD = "  - {name: p, generation: v4, cubes: 64}\n"


def _times(count: int, line: str) -> str:
    return "".join(line.replace("@", str(number)) for number in range(1, count + 1))


def _pods(count: int, cube: str) -> str:
    pod = "  - name: p@\n    generation: v4\n    cubes:\n" + _times(64, cube).replace("%", "@")
    return FLEET + _times(count, pod)


def _as_json(slices: int) -> str:
    entries = [{"name": f"s{number}", "shape": "4x4x4"} for number in range(slices)]
    return json.dumps({"format": "tpuplan/requests/v1", "slices": entries}, indent=2)


_HOSTS = ", ".join(f"n%-@-{host}" for host in range(16))
_MORE = "priority: 1, count: 1, wiring: regular, resilient: true, owner: a, zone: b"
CASES: dict[str, Callable[[], str]] = {
    "bytes": lambda: FLEET + "#" * limits.FILE_BYTES,
    "slices": lambda: REQUESTS + _times(limits.SLICES + 1, "  - name: s@\n    shape: 4x4x4\n"),
    "slices, in JSON": lambda: _as_json(limits.SLICES + 1),
    "slices, 50 MiB": lambda: REQUESTS + _times(450_000, f"- {{name: 's@', shape: 1, {_MORE}}}\n"),
    "members": lambda: REQUESTS + _times(30_000, "  - {name: s@, shape: 4x4x4, count: 2}\n"),
    "failures": lambda: f"{FLEET}{POD}failures:\n" + _times(limits.FAILURES + 1, "- host: h@\n"),
    "pods": lambda: FLEET + _times(limits.PODS + 1, POD.replace("p,", "p@,")),
    "counted cubes": lambda: FLEET + _times(limits.PODS, POD.replace("p,", "p@,")),
    "cubes": lambda: _pods(1025, f"      - {{name: c@, port: @, hosts: [{_HOSTS}]}}\n"),
    "items": lambda: f"{FLEET}{POD}x: [" + "a, " * limits.ITEMS + "a]\n",
    "values": lambda: (
        f"{FLEET}{POD}x:\n" + _times(1600, "  - k0: v\n" + _times(999, "    k@: v\n"))
    ),
    "mappings": lambda: FLEET + POD + _times(2, "x@:\n" + "  - {a: b}\n" * 150_001),
}


def rows(bench: Bench) -> Iterator[Row]:
    path, runs = bench.folder / "oversize.yaml", {}
    for name, text in CASES.items():
        path.write_text(text())
        runs[name] = median_run((TPUPLAN, "validate", path), 1, lambda: None, codes=(1,))
    hosts = f"      - {{name: c@, port: @, hosts: [{_HOSTS}]}}\n"
    path.write_text(_pods(limits.CUBES // 64, hosts))
    at_the_limit = bench.run("validate", path, repeats=1)
    yield bench.row(f"`validate`, a fleet at the limit of {limits.CUBES:,} cubes", at_the_limit)
    slowest = max(runs, key=lambda name: runs[name].units)
    case = f"refusing a file that is over a limit, slowest of {len(runs)} kinds ({slowest})"
    yield bench.row(case, runs[slowest], round(at_the_limit.units, 1))
