"""CSV as spreadsheets save it: any separator, a title on top, empty rows."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TypeVar

from tpuplan.reading import cells as cell_text
from tpuplan.reading.cells import unguarded
from tpuplan.reading.grid import Grid
from tpuplan.reading.headings import Headings, found_text, missing_text
from tpuplan.reading.other_kinds import other_kind
from tpuplan.reading.text_stream import TextStream
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import closest, quoted

Value = TypeVar("Value")
Header = tuple[str, int, list[str]]  # the separator, the line and the headings

HEADER_ROWS = 30
SEPARATORS = ",;\t|"


@dataclass(slots=True)
class Row:
    line: int
    cells: dict[str, str]


class Sheet(Grid):
    """`columns` maps each wanted column to its other names. A header has one of each `needed`.

    `chosen` gives the user's own heading for some columns, in place of all their names. It is
    None for a command that has no --column, so that no refusal suggests it.
    """

    comments: tuple[str, ...] = ("# ",)
    totals: tuple[str, ...] = "total", "totals", "grand total", "sum"
    # For these, the column with the earliest of their names is taken, and two are no error.
    ranked: Collection[str] = ()
    advice = ""  # for a missing column
    save = "save it as CSV"  # for a file of another kind
    flag = "--column"

    def __init__(
        self,
        path: Path | TextStream,
        columns: Mapping[str, str],
        needed: Sequence[Sequence[str]],
        bare_column: str = "",
        chosen: Mapping[str, str] | None = None,
    ) -> None:
        self.chosen, self._flag = chosen or {}, self.flag * (chosen is not None)
        self._headings = Headings(columns, self.chosen, self.flag)
        self.names = self._headings.names
        super().__init__(path if isinstance(path, TextStream) else TextStream(path))
        if bare_column and not chosen and re.match(r"\s*[0-9.]", self.text):  # it has no header
            self.separator, self.header_line, self.headings = ";", 0, [bare_column]
        else:
            self.separator, self.header_line, self.headings = self.find_header(needed)
        self.width = len(self.headings)
        self.columns: dict[str, int] = {}
        self.units: dict[str, str] = {}  # from headings such as "duration (h)"
        self._take_columns()
        self.require(needed)

    def require(self, needed: Sequence[Sequence[str]]) -> None:
        if missing := [choices for choices in needed if self.columns.keys().isdisjoint(choices)]:
            message = missing_text(missing, self.headings, self._flag) + self.advice
            if kind := other_kind(self.text):
                raise self.fatal(
                    1, 1, "unknown-format", f"this is {kind}, not a sheet; {self.save}"
                )
            raise self.fatal(self.header_line or 1, 1, "missing-key", message)

    def rows(self, *, quietly: bool = False) -> Iterator[Row]:
        """`quietly` is for a second look, which must not report a row again."""
        count, columns, width = 0, list(self.columns.items()), self.width
        may_total = 0 not in self.columns.values()
        for line, cells in self.records(self.separator):
            if line <= self.header_line or not cells:
                continue
            if len(cells) < width:
                cells += [""] * (width - len(cells))
            named = {
                name: text
                for name, i in columns
                if (text := cells[i].strip()) and (text[0] not in "='" or (text := unguarded(text)))
            }
            first = cells[0].strip()
            if first.startswith(self.comments) or not (named or any(_cleaned(cells))):
                continue
            if (count := count + 1) > self.most_rows:
                raise self.too_long(line)
            if len(cells) > width and any(_cleaned(cells[width:])):
                fault = (
                    "this row is longer than the header; "
                    f"quote any value that holds {quoted(self.separator)}"
                )
            elif may_total and first.lower().rstrip(":") in self.totals:
                fault = "this row looks like a total, not an entry; delete it, or rename it"
            else:
                if len(named) < len(columns) or not self._is_header(named):
                    yield Row(line, named)
                continue
            if not quietly:
                self.report_cell(line, "", 0, "syntax", fault)

    def value(
        self, row: Row, name: str, parse: Callable[[str], Value], default: Value | None = None
    ) -> Value | None:
        """A parsed cell. A bad one, or an empty one with no default, is reported and gives None."""
        try:
            if name in row.cells:
                return parse(row.cells[name])
            if default is None:
                raise BadValue("missing-key", "the cell is empty; fill it in, or delete the row")
        except BadValue as error:
            self.report(row, name, error.code, f"`{name}`: {error}")
            return None
        return default

    def report(self, row: Row, name: str, code: str, message: str) -> None:
        self.report_cell(row.line, name, self.columns.get(name, 0), code, message)

    def number_text(self, text: str) -> str:
        return cell_text.number_text(text, self.separator, self.has_decimal_commas)

    def seconds(self, name: str, text: str) -> float:
        return cell_text.seconds(text, self.units[name], self.number_text)

    def whole_number(self, text: str) -> int:
        return cell_text.whole_number(text, self.number_text)

    def find_header(self, needed: Sequence[Sequence[str]]) -> Header:
        """The best of the first rows. If none has all that is needed, the likeliest."""
        best: tuple[tuple[bool, int, int], Header] = (False, -1, 0), (",", 1, [])
        for separator in SEPARATORS:
            for line, raw in islice(self.records(separator, strict=False), HEADER_ROWS):
                if not any(cells := _cleaned(raw)):
                    continue
                names = {self._headings.field(cell)[0] for cell in cells} - {None}
                # A chosen heading that is not there gets a message of its own.
                is_whole = all((names | self.chosen.keys()).intersection(c) for c in needed)
                filled = 0 if is_whole and not self.chosen else sum(map(bool, cells))
                if (score := (is_whole, len(names), filled)) > best[0]:
                    best = score, (separator, line, cells)
        return best[1]

    def _take_columns(self) -> None:
        headings, rank = self.headings, self._headings.rank
        for index, heading in enumerate(headings):
            name, unit = self._headings.field(heading)
            if name in self.columns:
                other = headings[self.columns[name]]
                if name not in self.ranked:
                    flag = f", or name one with {self.flag} {name}=HEADING" * bool(self._flag)
                    both = f"{quoted(other)} and {quoted(heading)}"
                    message = f"two columns give `{name}`: {both}; keep one{flag}"
                    raise self.fatal(self.header_line, 1, "duplicate-key", message)
                if rank(other) <= rank(heading):
                    continue
            if name:
                self.columns[name], self.units[name] = index, unit
        for name, heading in self.chosen.items():
            if name not in self.columns and any(headings):
                match = closest(heading, headings)
                message = f"{self.flag} {name}: no column is headed {quoted(heading)}; "
                message += found_text(headings) + f"; did you mean {quoted(match)}?" * bool(match)
                raise self.fatal(self.header_line, 1, "missing-key", message)

    def _is_header(self, cells: Mapping[str, str]) -> bool:
        """It comes again where two sheets were joined."""
        for text in cells.values():
            if text[0].isdigit() and text not in self.headings:
                return False
        return all(self._headings.field(text)[0] == name for name, text in cells.items())


def _cleaned(cells: Sequence[str]) -> list[str]:
    return [unguarded(cell.strip()) for cell in cells]
