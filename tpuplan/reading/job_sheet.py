"""What all layouts of a job trace share: how a row gives an arrival, a duration and a size."""

import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from math import ceil, inf
from typing import ClassVar

from tpuplan.model import limits
from tpuplan.reading.job_sizes import JobSize, size_of_chips, size_of_shape
from tpuplan.reading.sheet import Row
from tpuplan.reading.text_stream import TextStream
from tpuplan.reading.timed_sheet import TimedSheet
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import counted, quoted
from tpuplan.topology.cube import HOST_CHIPS

SIZES = "shape", "chips", "nodes"
NEVER_STARTED, NO_RUN_TIME = "never started", "with no run time"
# Such rows lose no demand.
STEP, PART, REPEAT = "for a step of a job", "for part of a job", "that a later row repeats"
UNIX_TIME = 10**9  # no run lasts the 31 years that an arrival so late would need
_FIELDS = "arrival", "duration", "start", "end", *SIZES, "priority"
_AMOUNT = re.compile(r"(?:[0-9]{1,15}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:[eE][-+]?[0-9]{1,2})?")


class Skip(Exception):
    """A row is no job to simulate. The text says why, as it reads after a count."""


class JobSheet(TimedSheet):
    """A layout names its columns, and overrides what it reads in its own way."""

    title: ClassVar[str]
    fields: ClassVar[Mapping[str, str]]  # the other names of each, the preferred first
    unit = "s"  # of a bare number, if its heading gives none
    chip_word = ""  # what `chips` counts, if that is something else
    moments = "arrival", "start", "end"
    counts_from_first = True
    sized_by: Sequence[str] = SIZES  # all the cells that `new_size` looks at
    most_rows = limits.TRACE_ROWS
    ranked: Sequence[str] = _FIELDS

    def __init__(
        self, stream: TextStream, chosen: Mapping[str, str], chips_per_node: int | None
    ) -> None:
        fields = dict.fromkeys(_FIELDS, "") | dict(self.fields)
        # A column called `count` may count anything, so it makes gangs only when it is asked to.
        fields |= {"count": ""} if chosen.keys() - fields.keys() else {}
        super().__init__(stream, fields, self.needed(), chosen=chosen)
        if "duration" not in self.columns:
            self.require([["duration", "start"]])
        self._has_ends = {"start", "end"} <= self.columns.keys()
        self.units = {name: unit or self.unit for name, unit in self.units.items()}
        named = [name for name in SIZES if name in chosen]
        self.size_fields = named or [name for name in SIZES if name in self.columns]
        self.chips_per_node = chips_per_node or HOST_CHIPS
        self.remarks = Counter[str]()  # on some of the jobs, as each reads after a count
        self.used_nodes = self._has_short_clock = False
        self._length = lru_cache(maxsize=2**16)(self.length)
        self._sizes: dict[tuple[str | None, ...], JobSize] = {}

    def needed(self) -> list[Sequence[str]]:
        return [["arrival"], ["duration", "end"], SIZES]

    def check_is_job(self, cells: dict[str, str]) -> None:
        """Raise `Skip` if it is not."""

    def identity(self, cells: dict[str, str]) -> Hashable:
        """What a second row of the same job would share with this one, if that can be told."""
        return None

    def whole_of(self, cells: dict[str, str]) -> tuple[str, str] | None:
        """If the row is one of several that start together: their job, and its part."""
        return None

    def arrival(self, row: Row) -> float | None:
        if "arrival" in row.cells or "start" not in self.columns:
            return self.moment(row, "arrival")
        self.remarks["from before the trace, and taken from its beginning"] += 1
        return self._span[0]

    def duration(self, row: Row) -> float | None:
        cells = row.cells
        if "duration" in cells or not self._has_ends:
            return self.value(row, "duration", self._length)
        if "start" not in cells and "arrival" in cells:
            raise Skip(NEVER_STARTED)
        self.assumed["a duration is from start to end"] = None
        start = self.moment(row, "start") if "start" in cells else self._span[0]
        end = self.moment(row, "end") if "end" in cells else self._span[1]
        if start is None or end is None:
            return None
        if end < start:
            raise Skip("that ended before the start")
        if "end" not in cells:
            self.remarks["with no end, and taken to the end of the trace"] += 1
        return end - start

    @cached_property
    def _span(self) -> tuple[float, float]:
        """The first and the last moment that any row tells of."""
        first, last = inf, 0.0
        for row in self.rows(quietly=True):
            times = {}
            for name in self.moments:
                if re.search("[0-9]", text := row.cells.get(name, "")):
                    with suppress(BadValue):  # it is reported when its row is read
                        times[name] = self._parser(name, text)(text)
            if times and "end" not in times and "duration" in row.cells:
                with suppress(BadValue):
                    times["end"] = max(times.values()) + self._length(row.cells["duration"])
            first, last = min([first, *times.values()]), max([last, *times.values()])
        self.check_moments_alike()
        is_from_zero = not self.counts_from_first and not any(self.dates.values())
        return 0 if first == inf or (is_from_zero and first < UNIX_TIME) else first, last

    def length(self, text: str) -> float:
        return self.seconds("duration", text)

    def seconds(self, name: str, text: str) -> float:
        seconds = super().seconds(name, text)
        if text.count(":") == 1 and not self._has_short_clock:
            self._has_short_clock = True
            self.assumed[f"a time such as {quoted(text)} is hours and minutes"] = None
        return seconds

    def size(self, row: Row) -> JobSize | None:
        """A trace has few sizes and many rows, so each size is worked out once."""
        if not (size := self._sizes.get(key := tuple(map(row.cells.get, self.sized_by)))):
            has_none = "shape" not in row.cells and not self.has_accelerators(row.cells)
            is_skipped = has_none and self.records_accelerators
            size = (
                JobSize(None, remarks=("with no accelerator",))
                if is_skipped
                else self.new_size(row)
            )
            if size and len(self._sizes) < 2**16:
                self._sizes[key] = size
        return size

    def has_accelerators(self, cells: dict[str, str]) -> bool:
        return self._counts_accelerators and bool(cells.get("chips", "").strip("0.,"))

    @cached_property
    def records_accelerators(self) -> bool:
        """Then a job with none ran on other machines, and its nodes are not chips."""
        rows = self.rows(quietly=True) if self._counts_accelerators else ()
        return any(self.has_accelerators(row.cells) for row in rows)

    @cached_property
    def _counts_accelerators(self) -> bool:
        heading = self.headings[self.columns["chips"]] if "chips" in self.columns else ""
        return bool(re.search("[gt]pu", heading.lower()))

    def new_size(self, row: Row) -> JobSize | None:
        """From the first of its shape, chips and nodes that the row has."""
        name = next(filter(row.cells.get, self.size_fields), self.size_fields[0])
        return self.value(row, name, partial(self.size_from, name))

    def size_from(self, name: str, text: str) -> JobSize:
        if name == "shape":
            return size_of_shape(text)
        if name == "nodes":
            return self.size_of_nodes(self.amount(text))
        if word := self.counted_thing():
            self.assumed[f"a {word} is one chip"] = None
        return size_of_chips(self.amount(text))

    def size_of_nodes(self, nodes: float) -> JobSize:
        self.used_nodes = True
        self.assumed[f"a node is {counted(self.chips_per_node, 'chip')} (--chips-per-node)"] = None
        return size_of_chips(ceil(nodes) * self.chips_per_node)

    def counted_thing(self) -> str:
        heading = self.headings[self.columns["chips"]].lower()
        return "GPU" if "gpu" in heading else "processor" if "cpu" in heading else self.chip_word

    def amount(self, text: str) -> float:
        if not _AMOUNT.fullmatch(plain := self.number_text(text)):
            raise BadValue("bad-value", f"{quoted(text)} is not a count; write one like 64")
        return float(plain)
