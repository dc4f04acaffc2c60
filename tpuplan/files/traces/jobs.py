"""A job trace in CSV: arrival, duration, shape, priority, and a gang's count."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from shlex import quote

from tpuplan.files.reading.sheet import Sheet
from tpuplan.model import limits
from tpuplan.model.problem import Warn
from tpuplan.model.request import Request, wiring_of
from tpuplan.model.scenario import JobOrder, JobTrace
from tpuplan.model.shape_names import parse_shape
from tpuplan.text.bad_value import BadValue
from tpuplan.text.dates import DateColumn
from tpuplan.topology.wiring import Wiring

_COLUMNS = {
    "arrival": "arrivaltime submit submitted submittime",
    "duration": "runtime",
    "shape": "topology",
    "priority": "",
}
_DATE = re.compile(
    r"[0-9]{1,4}[-/.][0-9]{1,2}[-/.][0-9]|.*\b[12][0-9]{3}\b.*[ ,]|[0-9]+[ -][A-Za-z]{3,}[ -]"
)


def read_job_trace(path: Path, headings: Mapping[str, str], warn: Warn | None) -> JobTrace:
    # A column called `count` may count anything, so it makes gangs only when it is asked to.
    columns = _COLUMNS | {"count": ""} if headings.keys() - _COLUMNS.keys() else _COLUMNS
    sheet = Sheet(path, columns, [["arrival"], ["duration"], ["shape"]], chosen=headings)
    if warn and "count" not in headings:
        _warn_of_count(sheet, warn)
    rows = list(sheet.rows())
    cells = [row.cells.get("arrival", "") for row in rows]
    is_dated = (
        bool(cells) and bool(_DATE.match(cells[0])) and not cells[0].endswith(("s", "h", "d"))
    )
    dates = DateColumn(cells)
    orders = []
    for number, row in enumerate(rows, 1):
        if is_dated:
            arrival = sheet.value(row, "arrival", lambda text: dates.parse(text).timestamp())
        else:
            arrival = sheet.value(row, "arrival", partial(sheet.seconds, "arrival"))
        duration = sheet.value(row, "duration", partial(sheet.seconds, "duration"))
        priority = sheet.value(row, "priority", sheet.whole_number, 0)
        count = sheet.value(row, "count", partial(_count, sheet), 1)
        request = sheet.value(row, "shape", partial(_request, priority or 0, count or 1))
        if arrival is not None and duration is not None and request:
            orders.append(JobOrder(arrival, duration, request, number))
    sheet.raise_errors()
    if not orders:
        raise sheet.fatal(sheet.header_line, 1, "missing-key", "the sheet lists no job; add rows")
    first = min(order.arrival for order in orders) if is_dated else 0
    orders.sort(key=lambda order: order.arrival)
    return JobTrace(tuple(order._replace(arrival=order.arrival - first) for order in orders))


def _warn_of_count(sheet: Sheet, warn: Warn) -> None:
    for index, heading in enumerate(sheet.headings):
        if heading.lower().strip("# :*") == "count" and index not in sheet.columns.values():
            message = (
                "the `count` column is ignored, so each job is one slice; "
                f"for gangs, add --column {quote(f'count={heading}')}"
            )
            problem = sheet.problem_at(sheet.header_line, 1, "ignored-column", message)
            warn(replace(problem, severity="warning", excerpt=None))


def _count(sheet: Sheet, text: str) -> int:
    if not 1 <= (count := sheet.whole_number(text)) <= limits.GANG:
        raise BadValue("bad-value", f"{count:,} is out of range; give 1 to {limits.GANG:,} slices")
    return count


@lru_cache(maxsize=4096)
def _request(priority: int, count: int, text: str) -> Request:
    written = parse_shape(text)
    if (wiring := wiring_of(written, None)) in (Wiring.BEST, Wiring.SYNTHESIZED):
        raise BadValue("bad-wiring", f"the simulation takes only standard tori; drop `{wiring}`")
    return Request("", written.shape, wiring, priority, count=count, generation=written.generation)
