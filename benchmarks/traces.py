"""Long job traces: reading one, simulating it, and refusing one that is too long."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.harness import TPUPLAN, Bench, Row, median_run
from benchmarks.inputs import busy_fleet
from tpuplan.model import limits

JOBS = 100_000


def write_sacct(path: Path, jobs: int) -> Path:
    """A job every 6 seconds, in rows so wide that 5,000,000 come to nearly 1 GiB."""
    with path.open("w") as file:
        file.write("JobID|JobName|Submit|Start|End|Elapsed|NNodes|State|Priority|AllocTRES\n")
        for job in range(jobs):
            moment = (datetime(2027, 1, 1) + timedelta(seconds=6 * job)).isoformat()
            nodes, (minutes, seconds) = (1, 1, 2, 4, 16)[job % 5], divmod(job * 37 % 900, 60)
            file.write(
                f"{job}|{'x' * 66}|{moment}|{moment}|{moment}|00:{minutes:02}:{seconds:02}|"
                f"{nodes}|COMPLETED|{job * 7919 % 100_000}|"
                f"billing=96,cpu=96,gres/gpu={4 * nodes},mem=512G,node={nodes}\n"
            )
    return path


def rows(bench: Bench) -> Iterator[Row]:
    pod, _ = busy_fleet(bench.folder, 1)
    common = "simulate", pod, "--no-faults", "--workers", 1, "--jobs"
    trace = write_sacct(bench.folder / "sacct.txt", JOBS)
    read = bench.run(*common, trace, "--days", 0.001, repeats=1)
    yield bench.row(f"reading {JOBS:,} jobs from `sacct`", read, 6)
    yield bench.row("the same, and simulating both wirings", bench.run(*common, trace, repeats=1))
    trace.write_text("arrival,duration,shape\n" + "1s,1h,4x4x4\n" * (limits.TRACE_ROWS + 1))
    refused = median_run((TPUPLAN, *common, trace), 1, lambda: None, codes=(1,))
    case, at_the_limit = (
        f"refusing a trace of over {limits.TRACE_ROWS:,} rows",
        limits.TRACE_ROWS / JOBS,
    )
    yield bench.row(case, refused, round(read.units * at_the_limit))
