"""A trace in JSON, each of whose items is turned into a row of a sheet."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar

from tpuplan.reading.grid import Record
from tpuplan.reading.job_sheet import JobSheet
from tpuplan.reading.json_file import listed_items
from tpuplan.reading.sheet import Header
from tpuplan.reading.source import Source


class JsonJobs(JobSheet):
    row_headings: ClassVar[str]
    comments = totals = ()

    def cells_of(self, job: Any) -> list[object]:
        """One for each of `row_headings`. None is an empty cell."""
        raise NotImplementedError

    def find_header(self, needed: Sequence[Sequence[str]]) -> Header:
        return ",", 0, self.row_headings.split()

    def records(self, separator: str, *, strict: bool = True) -> Iterator[Record]:
        return ((line, list(cells)) for line, cells in self._records)

    def column_of(self, text: str, index: int) -> int:
        return 1

    @cached_property
    def _records(self) -> list[tuple[int, tuple[str, ...]]]:
        found = []
        for line, job in listed_items(Source(self.path, "".join(self.stream.lines())), "jobs"):
            try:
                found.append((line, tuple("" if c is None else str(c) for c in self.cells_of(job))))
            except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
                cause = f"it has no {error}" if isinstance(error, KeyError) else "a value is odd"
                message = f"this item is no job of {self.title}, as {cause}; mend or delete it"
                self.report_cell(line, "", 0, "bad-value", message)
        return found
