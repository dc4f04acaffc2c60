"""Measured task times: one a line, or a CSV with a `time` column."""

import re
from pathlib import Path

from tpuplan.formats.sheet import Sheet
from tpuplan.model.problem import BadValue
from tpuplan.model.units import parse_duration

_COLUMNS = {"time": "times duration seconds runtime elapsed latency"}


def read_times(path: Path) -> list[float]:
    sheet = Sheet(path, _COLUMNS, [["time"]], bare_column="time")

    def parse(text: str) -> float:
        # Only ratios matter, so plain numbers need no unit.
        plain = sheet.number_text(text)
        if not (time := parse_duration(plain if re.search("[a-zA-Z]$", plain) else f"{plain}s")):
            raise BadValue("bad-value", "a task takes some time; delete the row")
        return time

    times = [sheet.value(row, "time", parse) for row in sheet.rows()]
    sheet.raise_errors()
    if len(times) < 2:
        raise sheet.fatal(1, 1, "missing-key", "the file needs at least two times; add more")
    return [time for time in times if time]
