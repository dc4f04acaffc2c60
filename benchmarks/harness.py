"""Timing whole processes, and the rows of the table."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

TPUPLAN = str(Path(sys.executable).with_name("tpuplan"))
UNIT = (sys.executable, "-c", "from ortools.sat.python import cp_model")
_DONE = 0, 3, 4
# A child's peak memory starts from its parent's, so a small process of its own starts each run.
_STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
code = os.waitstatus_to_exitcode(status)
print(time.perf_counter() - start, usage.ru_maxrss, code, file=sys.stderr)
"""


class Row(NamedTuple):
    case: str
    measured: str
    target: str = ""
    met: bool | None = None


class Run(NamedTuple):
    seconds: float
    mib: float
    stdout: str
    units: float = 0  # the time in F


def run_once(command: tuple[object, ...], codes: tuple[int, ...] = _DONE) -> Run:
    ran = subprocess.run(
        [sys.executable, "-S", "-c", _STOPWATCH, *map(str, command)],
        capture_output=True,
        text=True,
        check=True,
    )
    seconds, kib, code = ran.stderr.splitlines()[-1].split()
    if int(code) not in codes:
        raise RuntimeError(f"{command} failed: {ran.stderr}{ran.stdout[:2000]}")
    return Run(float(seconds), int(kib) / 1024, ran.stdout)


def median_run(
    command: tuple[object, ...],
    repeats: int,
    before: Callable[[], object],
    codes: tuple[int, ...] = _DONE,
) -> Run:
    """F is timed before and after each run, because a shared machine's speed drifts."""
    runs, units = [], [run_once(UNIT).seconds]
    for _ in range(repeats):
        before()
        runs.append(run_once(command, codes))
        units.append(run_once(UNIT).seconds)
    seconds = statistics.median(run.seconds for run in runs)
    return runs[-1]._replace(seconds=seconds, units=seconds / statistics.median(units))


def in_process(work: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


@dataclass
class Bench:
    folder: Path

    def run(
        self, *words: object, repeats: int = 5, before: Callable[[], object] = lambda: None
    ) -> Run:
        return median_run((TPUPLAN, *words), repeats, before)

    def row(self, case: str, run: Run, target: float | None = None) -> Row:
        ratio = run.units
        measured = f"{run.seconds:.2f} s, {ratio:.2f} F, {run.mib:.0f} MiB"
        return (
            Row(case, measured, f"{target:g} F", ratio <= target) if target else Row(case, measured)
        )
