"""Timing whole processes, and the rows of the table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

TPUPLAN = str(Path(sys.executable).with_name("tpuplan"))
UNIT = (sys.executable, "-c", "from ortools.sat.python import cp_model")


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


def run_once(command: tuple[object, ...]) -> Run:
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=out, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode not in (0, 3, 4):
            raise RuntimeError(f"{command} failed: {errors.read()}{out.read(2000)}")
        return Run(seconds, usage.ru_maxrss / 1024, out.read())


def median_run(command: tuple[object, ...], repeats: int, before: Callable[[], object]) -> Run:
    """F is timed before and after each run, because a shared machine's speed drifts."""
    runs, units = [], [run_once(UNIT).seconds]
    for _ in range(repeats):
        before()
        runs.append(run_once(command))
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
        measured = f"{ratio:.2f} F, {run.mib:.0f} MiB"
        return (
            Row(case, measured, f"{target:g} F", ratio <= target) if target else Row(case, measured)
        )
