"""A job trace in CSV: arrival, duration, shape and priority."""

import re
from functools import lru_cache, partial
from pathlib import Path

from tpuplan.files.reading.sheet import Sheet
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


def read_job_trace(path: Path) -> JobTrace:
    sheet = Sheet(path, _COLUMNS, [["arrival"], ["duration"], ["shape"]])
    rows = list(sheet.rows())
    cells = [row.cells.get("arrival", "") for row in rows]
    is_dated = (
        bool(cells) and bool(_DATE.match(cells[0])) and not cells[0].endswith(("s", "h", "d"))
    )
    dates = DateColumn(cells)
    orders = []
    for row in rows:
        if is_dated:
            arrival = sheet.value(row, "arrival", lambda text: dates.parse(text).timestamp())
        else:
            arrival = sheet.value(row, "arrival", partial(sheet.seconds, "arrival"))
        duration = sheet.value(row, "duration", partial(sheet.seconds, "duration"))
        priority = sheet.value(row, "priority", sheet.whole_number, 0)
        request = sheet.value(row, "shape", partial(_request, priority or 0))
        if arrival is not None and duration is not None and request:
            orders.append(JobOrder(arrival, duration, request))
    sheet.raise_errors()
    if not orders:
        raise sheet.fatal(sheet.header_line, 1, "missing-key", "the sheet lists no job; add rows")
    first = min(order.arrival for order in orders) if is_dated else 0
    orders.sort(key=lambda order: order.arrival)
    return JobTrace(tuple(order._replace(arrival=order.arrival - first) for order in orders))


@lru_cache(maxsize=4096)
def _request(priority: int, text: str) -> Request:
    written = parse_shape(text)
    if (wiring := wiring_of(written, None)) in (Wiring.BEST, Wiring.SYNTHESIZED):
        raise BadValue("bad-wiring", f"the simulation takes only standard tori; drop `{wiring}`")
    return Request("", written.shape, wiring, priority, generation=written.generation)
