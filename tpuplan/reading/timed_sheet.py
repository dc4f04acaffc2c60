"""A sheet whose times are either dates, or durations from its beginning."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from tpuplan.reading.sheet import Row, Sheet
from tpuplan.text.dates import DateColumn
from tpuplan.text.words import quoted

_DATE = re.compile(
    r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]|.*\b[12][0-9]{3}\b.*[ ,]|[0-9]+[ -][A-Za-z]{3,}[ -]"
    r"|[A-Za-z]{3,9},? .*\b[12][0-9]{3}\b"
)
_DAY_NUMBER = re.compile(r"[345][0-9]{4}[.,][0-9]+")


class TimedSheet(Sheet):
    has_dates = False  # as its own tool writes it
    moments: Sequence[str] = ()  # the columns that may hold them

    @cached_property
    def dates(self) -> dict[str, DateColumn | None]:
        return {}

    @cached_property
    def assumed(self) -> dict[str, None]:
        """In the order in which they came up."""
        return {}

    def moment(self, row: Row, name: str) -> float | None:
        """In seconds. A column's first cell says whether it holds dates."""
        if name not in self.dates and (text := row.cells.get(name)):
            is_dated = _DATE.match(text[:100]) and not text.endswith(("s", "h", "d"))
            self.dates[name] = DateColumn(self._date_cells()) if is_dated else None
            if self.has_dates and not is_dated:
                self._check_bare_moment(row, name)
        if dates := self.dates.get(name):
            moment = self.value(row, name, dates.parse)
            return moment.timestamp() if moment else None
        return self.value(row, name, partial(self.seconds, name))

    def _check_bare_moment(self, row: Row, name: str) -> None:
        text = row.cells[name]
        if _DAY_NUMBER.fullmatch(text) and text.rstrip("0")[-1].isdigit():
            message = f"{quoted(text)} looks like a spreadsheet's day number; save it as a date"
            self.report(row, name, "bad-value", f"`{name}`: {message}")
        self.assumed["a number in place of a date is seconds"] = None

    def _date_cells(self) -> Iterator[str]:
        for row in self.rows(quietly=True):
            yield from (row.cells.get(name, "") for name in self.moments)
