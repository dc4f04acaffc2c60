"""The records of a sheet under its header, streamed, and the problems found in them."""

import csv
import re
from collections.abc import Iterator
from functools import cached_property

from tpuplan.model import limits
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.reading.repeats import Repeats
from tpuplan.reading.source import Source
from tpuplan.reading.text_stream import TextStream

Record = tuple[int, list[str]]  # its first line, and its cells as they stand


class Grid(Source):
    """Its `text` is only the file's beginning."""

    most_rows = limits.SHEET_ROWS
    separator = ","
    header_line = 0

    def __init__(self, stream: TextStream) -> None:
        super().__init__(stream.path, stream.head)
        self.stream = stream
        self._repeats = Repeats()

    def records(self, separator: str, *, strict: bool = True) -> Iterator[Record]:
        reader = csv.reader(self.stream.lines(), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if strict and reader.line_num > line and self._has_odd_quotes:
                    raise csv.Error("a quote is never closed")
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise self.fatal(
                    line, 1, "syntax", f"this is not valid CSV ({error}); check its quotes"
                ) from None

    def too_long(self, line: int) -> TpuplanError:
        message = f"the sheet is over the limit of {self.most_rows:,} rows; split it"
        return self.fatal(line, 1, "limit", message)

    def has_decimal_commas(self) -> bool:
        return self._has_decimal_commas

    def line_text(self, line: int) -> str:
        return self.stream.line(line)

    def add(self, problem: Problem) -> None:
        is_error = problem.severity == "error"
        if not (is_error and self._hides(problem.line or 1, "", problem.code, problem.message)):
            super().add(problem)

    def report_cell(self, line: int, name: str, index: int, code: str, message: str) -> None:
        if not self._hides(line, name, code, message):
            column = self.column_of(self.line_text(line), index)
            super().add(self.problem_at(line, column, code, message))

    def _hides(self, line: int, name: str, code: str, message: str) -> bool:
        if self._repeats.total >= limits.SHEET_ROWS:
            stopped = f"stopped after {limits.SHEET_ROWS:,} problems; mend these and run again"
            raise self.fatal(line, 1, "limit", stopped)
        return self._repeats.hides(line, name, code, message)

    def column_of(self, text: str, index: int) -> int:
        before = text.split(self.separator)[:index]
        return 1 + sum(len(cell) + len(self.separator) for cell in before)

    def reported(self) -> list[Problem]:
        return [*self.problems, *self._repeats.counts(self.path)]

    @cached_property
    def _has_odd_quotes(self) -> bool:
        return sum("".join(batch).count('"') for batch in self.stream.batches()) % 2 == 1

    @cached_property
    def _has_decimal_commas(self) -> bool:
        texts = map("".join, self.stream.batches())
        return self.separator != "," and any(re.search(r",(?<=\d,)\d", text) for text in texts)
