"""Print every benchmark as a table. Arguments name the groups to run; the default is all."""

import compileall
import os
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import tpuplan
from benchmarks.harness import UNIT, Bench, median_run

GROUPS = (
    "planning",
    "repair",
    "quality",
    "queueing",
    "maintenance",
    "network",
    "capacity",
    "traces",
    "imports",
    "oversize",
    "history",
    "live",
    "cluster",
    "service",
    "routing",
)


def main() -> int:
    # As installing a wheel does; a checkout may be barred from keeping its bytecode.
    compileall.compile_dir(Path(tpuplan.__file__).parent, quiet=1)
    unit = median_run(UNIT, 3, lambda: None).seconds
    print(
        f"F = {unit:.2f} s; {os.cpu_count()} cores, {platform.machine()}, "
        f"Python {platform.python_version()}.\n"
    )
    print("| Case | Measured | Target | Met |\n|---|---|---|---|")
    missed = False
    for group in sys.argv[1:] or GROUPS:
        with tempfile.TemporaryDirectory() as folder:
            for row in import_module(f"benchmarks.{group}").rows(Bench(Path(folder))):
                met = {True: "yes", False: "NO", None: ""}[row.met]
                print(f"| {row.case} | {row.measured} | {row.target} | {met} |", flush=True)
                missed |= row.met is False
    return int(missed)


sys.exit(main())
