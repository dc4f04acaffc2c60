"""CSV as spreadsheets save it: any separator, a title on top, empty rows, old encodings."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import TypeVar

from tpuplan.files.reading.encoding import decode, read_bytes
from tpuplan.files.reading.source import Source
from tpuplan.model import limits
from tpuplan.model.problem import refusal
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import UNITS, parse_duration
from tpuplan.text.words import listed, printable, quoted, suggestion

Value = TypeVar("Value")

_HEADER_ROWS = 30
_TOTALS = ("total", "totals", "grand total", "sum")
_HEADING = re.compile(r"(.*?)(?:[(\[](.*)[)\]])?", re.DOTALL)


@dataclass(frozen=True)
class Row:
    line: int
    cells: dict[str, str]


class Sheet(Source):
    """`columns` maps each wanted column to its other names. A header has one of each `needed`.

    `chosen` gives the user's own heading for some columns, in place of all their names.
    """

    def __init__(
        self,
        path: Path,
        columns: Mapping[str, str],
        needed: Sequence[Sequence[str]],
        bare_column: str = "",
        chosen: Mapping[str, str] | None = None,
    ) -> None:
        chosen = chosen or {}
        _check_chosen(chosen, columns)
        data = read_bytes(path)
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise refusal("syntax", "this is a workbook; save the sheet as CSV", path)
        super().__init__(path, decode(data, path, "cp1252"))
        self.names = {
            other: name
            for name, others in columns.items()
            for other in (name, *others.split())
            if name not in chosen
        }
        self._chosen = {heading.casefold(): name for name, heading in chosen.items()}
        self.units: dict[str, str] = {}  # from headings such as "duration (h)"
        if bare_column and re.match(r"\s*[0-9.]", self.text):  # one column, and no header
            self.separator, self.header_line, headings = ";", 0, [bare_column]
        else:
            self.separator, self.header_line, headings = self._find_header(needed)
        self.headings, self.width = headings, len(headings)
        self._has_decimal_commas = self.separator != "," and bool(re.search(r"\d,\d", self.text))
        self.columns: dict[str, int] = {}
        for index, heading in enumerate(headings):
            name, unit = self._column(heading)
            if name in self.columns:
                message = (
                    f"two columns give `{name}`: "
                    f"{quoted(headings[self.columns[name]])} and {quoted(heading)}; keep one"
                )
                raise self.fatal(self.header_line, 1, "duplicate-key", message)
            if name:
                self.columns[name], self.units[name] = index, unit
        for name, heading in chosen.items():
            if name not in self.columns:
                mend = suggestion(heading, [printable(text) for text in headings if text])
                message = f"--column {name}: no column is headed {quoted(heading)}; {mend}"
                raise self.fatal(self.header_line, 1, "missing-key", message)

    def rows(self) -> Iterator[Row]:
        count = 0
        for line, cells in self._records(self.separator):
            if line <= self.header_line or not any(cells) or cells[0].startswith("# "):
                continue
            if (count := count + 1) > limits.SHEET_ROWS:
                message = f"the sheet is over the limit of {limits.SHEET_ROWS:,} rows; split it"
                raise self.fatal(line, 1, "limit", message)
            named = {
                name: cells[i] for name, i in self.columns.items() if i < len(cells) and cells[i]
            }
            if fault := self._row_fault(cells):
                self.add(self.problem_at(line, 1, "syntax", fault))
            elif not self._is_header(named):  # it comes again where two sheets were joined
                yield Row(line, named)

    def _is_header(self, cells: Mapping[str, str]) -> bool:
        return all(self._column(cells.get(name, ""))[0] == name for name in self.columns)

    def _row_fault(self, cells: Sequence[str]) -> str | None:
        if any(cells[self.width :]):
            return (
                "this row is longer than the header; "
                f"quote any value that holds {quoted(self.separator)}"
            )
        if 0 not in self.columns.values() and cells[0].lower().rstrip(":") in _TOTALS:
            return "this row looks like a total, not an entry; delete it, or rename it"
        return None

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
        before = self.line_text(row.line).split(self.separator)[: self.columns.get(name, 0)]
        self.add(
            self.problem_at(row.line, 1 + sum(len(cell) + 1 for cell in before), code, message)
        )

    def number_text(self, text: str) -> str:
        """A cell with a decimal comma or grouped digits, in plain digits."""
        text = re.sub(r"(?<=\d)[ \xa0\u202f'](?=\d{3})", "", text)
        if re.match(r"[-+]?[1-9]\d{0,2},\d{3}(?![\d,.])", text) and self.separator != ",":
            raise BadValue(
                "bad-value",
                f"the comma in {quoted(text)} is ambiguous; write it with a point or with none",
            )
        if re.match(r"[-+]?[1-9]\d{0,2}\.\d{3}(?![\d,])", text) and self._has_decimal_commas:
            raise BadValue(
                "bad-value",
                f"the point in {quoted(text)} is ambiguous beside decimal commas; drop it",
            )
        if re.match(r"[-+]?[1-9]\d{0,2}(,\d{3})+(?![\d,])", text):
            return text.replace(",", "")
        if re.match(r"[-+]?[1-9]\d{0,2}(\.\d{3})+,\d", text):
            text = text.replace(".", "")
        return text.replace(",", ".").replace("\u2212", "-")

    def seconds(self, name: str, text: str) -> float:
        """A duration: with its unit, in its column's unit, or as h:mm:ss."""
        if clock := re.fullmatch(r"([0-9]{1,9}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?", text):
            return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3] or 0)
        plain = self.number_text(text)
        return parse_duration(plain + self.units[name] if plain[-1:].isdigit() else plain)

    def whole_number(self, text: str) -> int:
        plain = self.number_text(text)
        if re.fullmatch(
            r"[-+]?\d{1,15}(\.\d*)?([eE]\+?\d)?|[-+]?\d(\.\d*)?[eE]\+0\d", plain
        ) and Decimal(plain) == int(Decimal(plain)):
            return int(Decimal(plain))
        raise BadValue("bad-type", f"{quoted(text)} is not a whole number; write one like 12")

    def _column(self, heading: str) -> tuple[str | None, str]:
        match = _HEADING.fullmatch(heading.lower().strip("# :*"))
        words = re.findall("[a-z0-9]+", match[1]) if match else []
        unit = (match[2] or "").strip() if match else ""
        if "".join(words) not in self.names and len(words) > 1 and words[-1] in UNITS:
            unit = words.pop()
        bare = match[1].strip().casefold() if match else ""
        chosen = self._chosen.get(heading.casefold()) or self._chosen.get(bare)
        return chosen or self.names.get("".join(words)), unit

    def _find_header(self, needed: Sequence[Sequence[str]]) -> tuple[str, int, list[str]]:
        found, chosen = [], set(self._chosen.values())
        for separator in ",;\t|":
            for line, cells in islice(self._records(separator, strict=False), _HEADER_ROWS):
                names = {self._column(cell)[0] for cell in cells} - {None}
                # A chosen heading that is not there gets a message of its own.
                if any(cells) and all((names | chosen).intersection(c) for c in needed):
                    found.append((len(names), separator, line, cells))
        if not found:
            wanted = listed(" or ".join(f"`{name}`" for name in choices) for choices in needed)
            raise self.fatal(1, 1, "missing-key", f"found no header row; it must name {wanted}")
        return max(found, key=lambda header: (header[0], bool(chosen) * len(header[3])))[1:]

    def _records(self, separator: str, *, strict: bool = True) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(self.text), delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                if strict and reader.line_num > line and self.text.count('"') % 2:
                    raise csv.Error("a quote is never closed")
                yield line, [_unguarded(cell.strip()) for cell in cells]
                line = reader.line_num + 1
        except csv.Error as error:
            if strict:
                raise self.fatal(
                    line, 1, "syntax", f"this is not valid CSV ({error}); check its quotes"
                ) from None


def _check_chosen(chosen: Mapping[str, str], columns: Mapping[str, str]) -> None:
    for name in chosen:
        if name not in columns:
            mend = suggestion(name, columns)
            raise refusal("usage", f"--column: there is no field {quoted(name)}; {mend}")
    if len({heading.casefold() for heading in chosen.values()}) < len(chosen):
        raise refusal("usage", "--column gives one heading to two fields; keep one")


def _unguarded(cell: str) -> str:
    """Without the marks that make a spreadsheet keep a cell as text."""
    if formula := re.fullmatch(r'="(.*)"', cell):
        return formula[1]
    return cell[1:] if re.match(r"'[-+=@0-9]", cell) else cell
