"""The job log of Microsoft's Philly cluster (msr-fiddle/philly-traces)."""

from datetime import datetime, timedelta
from typing import Any

from tpuplan.reading.job_sheet import NEVER_STARTED, NO_RUN_TIME, Skip
from tpuplan.reading.json_jobs import JsonJobs

_FIELDS = {"chips": "gpus", "attempts": ""}


class PhillyJobs(JsonJobs):
    """A job lasts for the sum of its attempts, and has the GPUs of the largest."""

    title = "Philly's log"
    fields = _FIELDS
    row_headings = "arrival start end duration gpus attempts"

    def cells_of(self, job: Any) -> list[object]:
        attempts = job["attempts"]
        times = [(_moment(a.get("start_time")), _moment(a.get("end_time"))) for a in attempts]
        ran = [end - start for start, end in times if start and end and end >= start]
        used = sum(ran, timedelta())
        gpus = [sum(len(host["gpus"]) for host in a.get("detail") or ()) for a in attempts]
        start, end = times[-1] if times else (None, None)
        if start and not end:  # it still ran, and its earlier attempts count too
            run: list[object] = [start - used, None, None]
        else:
            run = [None, end, used.total_seconds() if ran else None]
        return [_moment(job["submitted_time"]), *run, max(gpus, default=0), len(attempts)]

    def check_is_job(self, cells: dict[str, str]) -> None:
        if cells.keys().isdisjoint(("start", "duration")):
            raise Skip(NEVER_STARTED if cells["attempts"] == "0" else NO_RUN_TIME)


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text and text != "None" else None
