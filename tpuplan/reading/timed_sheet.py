"""A sheet whose times are either dates, or durations from its beginning."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from shlex import quote

from tpuplan.reading.sheet import Row, Sheet
from tpuplan.text.bad_value import BadValue
from tpuplan.text.dates import DAY_NUMBER, DAY_NUMBER_MEND, DateColumn
from tpuplan.text.words import listed, quoted

_DATE = re.compile(
    r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]|.*\b[12][0-9]{3}\b.*[ ,]|[0-9]+[ -][A-Za-z]{3,}[ -]"
    r"|[A-Za-z]{3,9},? .*\b[12][0-9]{3}\b"
)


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
        """In seconds."""
        if name not in self._parsers and name in row.cells:
            self._parsers[name] = self._parser(name, row.cells[name])
            if self.has_dates and not self.dates[name] and self.units[name]:
                self._check_bare_moment(row, name)
        return self.value(row, name, self._parsers.get(name, float))

    def seconds(self, name: str, text: str) -> float:
        try:
            return super().seconds(name, text)
        except BadValue as error:
            if "has no unit" not in str(error):
                raise
            heading = self.headings[self.columns[name]]
            is_day = name in self.moments and DAY_NUMBER.fullmatch(text)
            cause = f"{quoted(text)} {DAY_NUMBER_MEND}." if is_day else error
            mend = f" If all are seconds, add {self.flag} {quote(f'{name}={heading} (s)')}"
            raise BadValue(error.code, f"{cause}{mend * bool(self._flag)}") from None

    def check_moments_alike(self) -> None:
        if len({bool(dates) for dates in self.dates.values()}) > 1:
            names = listed(f"`{name}`" for name in self.dates)
            message = f"of {names}, only some hold dates; make them all dates"
            self.add(self.problem_at(self.header_line, 1, "bad-value", message))

    @cached_property
    def _parsers(self) -> dict[str, Callable[[str], float]]:
        return {}

    def _parser(self, name: str, first: str) -> Callable[[str], float]:
        """A column's first cell says whether it holds dates."""
        if name not in self.dates:
            is_dated = _DATE.match(first[:100]) and not first.endswith(("s", "h", "d"))
            self.dates[name] = DateColumn(self._date_cells()) if is_dated else None
        if dates := self.dates[name]:
            return lambda text: dates.parse(text).timestamp()
        return partial(self.seconds, name)

    def _check_bare_moment(self, row: Row, name: str) -> None:
        text = row.cells[name]
        cells = filter(re.compile("[0-9]").match, self._date_cells())
        is_day = DAY_NUMBER.fullmatch(text) and re.search("[.,]0*[1-9]", text)
        if name not in self.chosen and (is_day or all(map(DAY_NUMBER.fullmatch, cells))):
            self.report(row, name, "bad-value", f"`{name}`: {quoted(text)} {DAY_NUMBER_MEND}")
        self.assumed["a number in place of a date is seconds"] = None

    def _date_cells(self) -> Iterator[str]:
        for row in self.rows(quietly=True):
            yield from (row.cells.get(name, "") for name in self.moments)
