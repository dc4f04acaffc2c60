"""Measured task times: one a line, or a CSV with a `time` column."""

from collections.abc import Mapping
from pathlib import Path

from tpuplan.reading.sheet import Sheet
from tpuplan.text.bad_value import BadValue

_COLUMNS = {"time": "times duration seconds runtime elapsed latency"}


def read_times(path: Path, headings: Mapping[str, str] | None = None) -> list[float]:
    sheet = Sheet(path, _COLUMNS, [["time"]], bare_column="time", chosen=headings)
    # Only ratios matter, so plain numbers need no unit.
    sheet.units["time"] = sheet.units["time"] or "s"

    def parse(text: str) -> float:
        if not (time := sheet.seconds("time", text)):
            raise BadValue("bad-value", "a task takes some time; delete the row")
        return time

    times = [sheet.value(row, "time", parse) for row in sheet.rows()]
    sheet.raise_errors()
    if len(times) < 2:
        raise sheet.fatal(1, 1, "missing-key", "the file needs at least two times; add more")
    return [time for time in times if time]
