"""allocate, verify, validate, status and mark, as whole processes."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import Bench, Row, Run
from benchmarks.inputs import EVERY_SIZE, busy_fleet, large_slices, named_fleet, ranked_queue


def rows(bench: Bench) -> Iterator[Row]:
    yield bench.row("`--help`", bench.run("--help"), 0.35)
    one = busy_fleet(bench.folder / "1", 1)
    yield bench.row("`allocate`, one busy pod", _first_plan(bench, one, 5), 2.5)
    plan = one[0].with_name("plan")
    yield bench.row("`validate`, its fleet and requests", bench.run("validate", *one), 1.25)
    proved = bench.run("validate", "--fleet", *one, plan)
    yield bench.row("`validate`, with the proof of its plan", proved, 1.25)
    yield bench.row("the same pod, replanned after one host fails", _replan(bench, one, 5), 2.5)

    small = _first_plan(bench, busy_fleet(bench.folder / "25", 25), 3)
    yield bench.row("`allocate`, 25 busy pods", small)
    fleet = busy_fleet(bench.folder / "256", 256)
    large = _first_plan(bench, fleet, 3)
    yield bench.row("`allocate`, 256 busy pods", large, 10)
    yield Row("its peak memory", f"{large.mib:.0f} MiB", "1 GiB", large.mib <= 1024)
    growth = large.units / small.units
    yield Row("its time against 25 pods", f"{growth:.1f}x", "12x", growth <= 12)
    verified = bench.run("verify", fleet[0], fleet[0].with_name("plan"), repeats=3)
    yield bench.row("the same fleet, `verify` from disk", verified, 30)
    yield bench.row("the same fleet, replanned after one host fails", _replan(bench, fleet, 3), 5)
    yield from _one_host(bench, fleet[0])
    for pods in (1, 10, 100, 256):
        run = bench.run("validate", named_fleet(bench.folder / "named.yaml", pods), repeats=3)
        yield bench.row(f"`validate`, every host named, pods: {pods}", run)
    yield from _hard_for_the_solver(bench)


def _one_host(bench: Bench, fleet: Path) -> Iterator[Row]:
    plan, marked = fleet.with_name("plan"), fleet.with_name("marked.yaml")
    host, restore = _host_under_a_torus(plan), partial(shutil.copy, fleet, marked)
    status = bench.run("status", fleet, plan, "--part", host, repeats=3)
    yield bench.row("the same fleet, `status --part` of that host", status, 5)
    mark = partial(bench.run, "mark", marked, "failed", host, repeats=3, before=restore)
    yield bench.row("the same fleet, `mark` of that host", mark(), 3)
    yield bench.row("the same, with the repair that `--plan` shows", mark("--plan", plan))


def _host_under_a_torus(plan: Path) -> str:
    torus = r"pod: (\w+)\n.*\n.*\n    twist.*\n    cubes: \[(\w+)"
    pod, cube = re.findall(torus, (plan / "plan.yaml").read_text())[0]
    return f"{pod}/{cube}/h1"


def _hard_for_the_solver(bench: Bench) -> Iterator[Row]:
    large = partial(large_slices, bench.folder / "hard")
    queue = partial(ranked_queue, bench.folder / "hard", requests=10_000)
    cases = {
        "`allocate`, large slices, 25 v4 pods": partial(large, 25),
        "the same, 256 v4 pods": partial(large, 256),
        "the same, lopsided, every size": partial(large, 256, lopsided=True, shapes=EVERY_SIZE),
        "the same, lopsided, with rules": partial(large, 256, lopsided=True, rules=True),
        "the same, 256 tpu7x pods": partial(large, 256, generation="tpu7x"),
        "the same, 256 lopsided v5p pods, with rules": partial(
            large, 256, generation="v5p", lopsided=True, rules=True
        ),
        "`allocate`, 10,000 priorities, one pod": partial(queue, 1),
        "the same, 25 pods": partial(queue, 25),
        "the same, 256 pods": partial(queue, 256),
    }
    for case, write in cases.items():
        inputs = write()
        run = _first_plan(bench, inputs, 3)
        plan = (inputs[0].with_name("plan") / "plan.yaml").read_text()
        status = re.findall(r"status: (optimal|feasible)", plan)[0]
        measured = f"{bench.row(case, run).measured}; {status}"
        yield Row(case, measured, "15 F, optimal", run.units <= 15 and status == "optimal")


def _set_aside(folder: Path) -> None:
    """Deleting thousands of files just before a run would be charged to that run by the disk."""
    if folder.exists():
        folder.rename(Path(tempfile.mkdtemp(dir=folder.parent), "old"))


def _first_plan(bench: Bench, inputs: tuple[Path, Path], repeats: int) -> Run:
    out = inputs[0].with_name("plan")
    clear = partial(_set_aside, out)
    return bench.run("allocate", *inputs, "--out", out, repeats=repeats, before=clear)


def _replan(bench: Bench, inputs: tuple[Path, Path], repeats: int) -> Run:
    """Fail a host under a running torus, and allocate again with the same requests."""
    plan, work = inputs[0].with_name("plan"), inputs[0].with_name("replanned")
    fleet = inputs[0].with_name("failed.yaml")
    fleet.write_text(f"{inputs[0].read_text()}  - {{host: {_host_under_a_torus(plan)}}}\n")

    def restore() -> None:
        _set_aside(work)
        shutil.copytree(plan, work)

    return bench.run("allocate", fleet, inputs[1], "--out", work, repeats=repeats, before=restore)
