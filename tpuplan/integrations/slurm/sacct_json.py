"""`sacct --json`, as the rows that `sacct -P` would print."""

from datetime import UTC, datetime
from typing import Any

from tpuplan.integrations.slurm.sacct import SacctJobs
from tpuplan.reading.json_jobs import JsonJobs
from tpuplan.reading.plain_data import dig

_NO_VALUE = 0xFFFFFFFE


class SacctJsonJobs(JsonJobs, SacctJobs):
    title = "Slurm's `sacct --json`"
    row_headings = "JobID Submit Start ElapsedRaw NNodes AllocTRES State Priority"

    def cells_of(self, job: Any) -> list[object]:
        time, state = job["time"], dig(job, "state", "current")
        whole, part = (_number(dig(job, "het", key)) for key in ("job_id", "job_offset"))
        resources = [
            "/".join(filter(None, (tres["type"], tres.get("name")))) + f"={tres['count']}"
            for tres in dig(job, "tres", "allocated") or ()
        ]
        return [
            f"{whole}+{part or 0}" if whole else job["job_id"],
            _moment(time["submission"]),
            _moment(time["start"]),
            _number(time["elapsed"]),
            _number(job.get("allocation_nodes")) or None,
            ",".join(resources),
            state[0] if state and isinstance(state, list) else state or None,
            _number(job.get("priority")),
        ]


def _number(value: Any) -> int | None:
    """Newer releases wrap a number with whether it is set."""
    if isinstance(value, dict):
        value = value["number"] if value.get("set", True) else None
    return None if value is None or value >= _NO_VALUE else int(value)


def _moment(value: Any) -> datetime | None:
    seconds = _number(value)
    return datetime.fromtimestamp(seconds, UTC) if seconds else None
