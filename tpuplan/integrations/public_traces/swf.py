"""The Standard Workload Format of the Parallel Workloads Archive: 18 numbers a job."""

import re
from collections.abc import Iterator, Sequence

from tpuplan.reading.grid import Record
from tpuplan.reading.job_sheet import NEVER_STARTED, NO_RUN_TIME, PART, JobSheet, Skip
from tpuplan.reading.sheet import Header

_HEADINGS = (
    "job submit wait run processors cpu memory requested_processors requested_time "
    "requested_memory status user group executable queue partition preceding_job think_time"
)
_WIDTH = 18
_FIELDS = {
    "arrival": "submit",
    "duration": "run",
    "chips": "processors",
    "asked": "requestedprocessors",
    "status": "",
}
_NUMBERS = re.compile(r"\s*-?[0-9.]+(?:\s+-?[0-9.]+){4}(?:[-0-9.\s]*(?:;.*)?|(?:\s+\S+){13}.*)")
_PARTS = "2", "3", "4"  # of a job that was swapped out, which also has a row for the whole
_CANCELLED = "5"


def is_swf(lines: Sequence[str]) -> bool:
    """Some logs have names in the later fields. A row that is too short is refused later."""
    rows = (line for line in lines if line.strip()[:1] not in ("", ";", "#"))
    if first := next(rows, ""):
        return bool(_NUMBERS.fullmatch(first[:1000]))
    return any(re.match(r"\s*; *(version|computer|maxjobs):", line.lower()) for line in lines)


class SwfJobs(JobSheet):
    title = "the Standard Workload Format"
    fields = _FIELDS
    chip_word = "processor"
    comments = ("#",)

    def find_header(self, needed: Sequence[Sequence[str]]) -> Header:
        return " ", 0, _HEADINGS.split()

    def records(self, separator: str, *, strict: bool = True) -> Iterator[Record]:
        for line, text in enumerate(self.stream.lines(), 1):
            cells = text.partition(";")[0].split()
            if len(cells) >= _WIDTH:
                yield line, cells[:_WIDTH]  # some archives add fields of their own
            elif cells and not cells[0].startswith(self.comments):
                message = (
                    f"the Standard Workload Format has {_WIDTH} fields a row, and this has "
                    f"{len(cells)}; write -1 for any that is unknown"
                )
                self.report_cell(line, "", 0, "syntax", message)

    def column_of(self, text: str, index: int) -> int:
        starts = [field.start() + 1 for field in re.finditer(r"\S+", text)]
        return starts[index] if index < len(starts) else 1

    def check_is_job(self, cells: dict[str, str]) -> None:
        status, run_time = cells.get("status"), cells.get("duration", "")
        if status in _PARTS:
            raise Skip(PART)
        if status == _CANCELLED and run_time in ("-1", "0"):
            raise Skip(NEVER_STARTED)
        if run_time.startswith("-"):
            raise Skip(NO_RUN_TIME)
        if cells.get("arrival", "").startswith("-"):
            raise Skip("with no arrival")
        name = self.size_fields[0]
        if (given := cells.get(name, "0")) == "0" or given[0] == "-":
            cells[name] = cells.get("asked", "-1")
            if cells[name] == "0" or cells[name][0] == "-":
                raise Skip("with no processors")
            self.remarks["sized by the processors asked for"] += 1
