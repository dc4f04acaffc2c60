"""goodput, as a whole process."""

from collections.abc import Iterator

from benchmarks.harness import Bench, Row
from benchmarks.inputs import busy_fleet


def rows(bench: Bench) -> Iterator[Row]:
    yield bench.row("`goodput`, the default table", bench.run("goodput"), 1.25)
    fleet, _ = busy_fleet(bench.folder, 256)
    yield bench.row("`goodput`, 256 busy pods", bench.run("goodput", fleet, repeats=3), 5)
