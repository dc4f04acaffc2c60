"""A job trace in any layout, streamed into columns, with a line on how it was read."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from tpuplan.files.traces.job_layouts import layout_of
from tpuplan.files.traces.own_jobs import OwnJobs
from tpuplan.model import limits
from tpuplan.model.job_orders import JobOrders
from tpuplan.model.problem import Problem, Warn
from tpuplan.model.request import Request
from tpuplan.model.scenario import JobTrace
from tpuplan.reading.job_sheet import PART, REPEAT, STEP, UNIX_TIME, JobSheet, Skip
from tpuplan.reading.job_sizes import JobSize, size_of_parts
from tpuplan.reading.text_stream import TextStream
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import counted

_MOST_SKIPPED = 1 / 20  # of the jobs, without a warning


def read_job_trace(
    path: Path, headings: Mapping[str, str], warn: Warn | None, chips_per_node: int | None = None
) -> JobTrace:
    stream = TextStream(path, limits.TRACE_BYTES)
    sheet = layout_of(stream, headings)(stream, headings, chips_per_node)
    if warn and isinstance(sheet, OwnJobs):
        for problem in sheet.warnings():
            warn(problem)
    orders, skipped = _orders(sheet)
    sheet.raise_errors()
    if not orders:
        why = f" (read as {sheet.title}; rows skipped: {_counts(skipped)})" * bool(skipped)
        message = f"the sheet lists no job{why}; add rows"
        raise sheet.fatal(sheet.header_line or 1, 1, "missing-key", message)
    lost = Counter({why: rows for why, rows in skipped.items() if why not in (STEP, PART, REPEAT)})
    if warn and lost.total() > _MOST_SKIPPED * (total := lost.total() + len(orders)):
        message = (
            f"{lost.total():,} of {total:,} jobs ({lost.total() / total:.0%}) are skipped: "
            f"{_counts(lost)}; the results leave out their demand"
        )
        warn(Problem("skipped", message, str(path), severity="warning"))
    sheet.remarks["of no length"] = orders.durations.count(0)
    sheet.remarks["out of order, and sorted"] = orders.sort()
    first = orders.arrivals[0]
    if sheet.counts_from_first or sheet.dates.get("arrival") or first >= UNIX_TIME:
        orders.start_at_zero()
        if first and not sheet.dates.get("arrival"):
            sheet.assumed["time starts at the first arrival"] = None
    return JobTrace(orders, " ".join(_reading(sheet, len(orders), skipped, chips_per_node)))


def _orders(sheet: JobSheet) -> tuple[JobOrders, Counter[str]]:
    orders, skipped, identities = JobOrders(), Counter[str](), array("q")
    kinds: dict[tuple[JobSize, int], int] = {}
    wholes: dict[str, tuple[int, dict[str, JobSize]]] = {}  # each one's index, and its parts
    whole_number, gang = sheet.whole_number, partial(_count, sheet)
    for number, row in enumerate(sheet.rows(), 1):
        cells = row.cells
        try:
            sheet.check_is_job(cells)
            size = sheet.size(row)
            if size and not size.shape:
                raise Skip(size.remarks[0])
            arrival, duration = sheet.arrival(row), sheet.duration(row)
        except Skip as reason:
            skipped[reason.args[0]] += 1
            continue
        priority = sheet.value(row, "priority", whole_number) if "priority" in cells else 0
        count = sheet.value(row, "count", gang) if "count" in cells else 1
        if arrival is None or duration is None or priority is None or not (size and count):
            continue
        if abs(priority) >= 2**63:
            sheet.report(row, "priority", "bad-value", "`priority`: it is too large; lower it")
            continue
        if place := sheet.whole_of(cells):
            whole, part = place
            if whole in wholes and part not in wholes[whole][1]:  # again, it has been requeued
                at, parts = wholes[whole]
                parts[part] = size
                orders.arrivals[at] = min(orders.arrivals[at], arrival)
                orders.durations[at] = max(orders.durations[at], duration)
                orders.kinds[at] = kinds.setdefault(size_of_parts(parts.values()), len(kinds))
                continue
            wholes[whole] = len(orders), {part: size}
        orders.arrivals.append(arrival)
        orders.durations.append(duration)
        orders.kinds.append(kinds.setdefault((size, count), len(kinds)))
        orders.priorities.append(priority)
        orders.rows.append(number)
        identities.append(hash(sheet.identity(cells) or number))
    orders = orders.last_of_each(identities)
    skipped += Counter({REPEAT: len(identities) - len(orders)})
    jobs = Counter(orders.kinds)
    for kind, (size, count) in enumerate(kinds):
        assert size.shape
        request = Request("", size.shape, size.wiring, count=count, generation=size.generation)
        orders.requests.append(request)
        for remark in size.remarks:
            sheet.remarks[remark] += jobs[kind]
        if size.is_from_count:
            sheet.assumed["a count of chips takes the smallest shape that holds it"] = None
    return orders, skipped


def _count(sheet: JobSheet, text: str) -> int:
    if not 1 <= (count := sheet.whole_number(text)) <= limits.GANG:
        raise BadValue("bad-value", f"{count:,} is out of range; give 1 to {limits.GANG:,} slices")
    return count


def _reading(
    sheet: JobSheet, jobs: int, skipped: Counter[str], chips_per_node: int | None
) -> Iterator[str]:
    remarks = f" ({_counts(sheet.remarks)})" * bool(+sheet.remarks)
    yield f"The trace was read as {sheet.title}: {counted(jobs, 'job')}{remarks}."
    if skipped:
        yield f"Rows skipped: {_counts(skipped)}."
    for dates in filter(None, sheet.dates.values()):
        if dates.order:
            sheet.assumed[f"dates have the {dates.order} first"] = None
        if dates.lacks_zone:
            sheet.assumed["a date with no zone is UTC"] = None
    if sheet.assumed:
        yield f"Assumed: {'; '.join(sheet.assumed)}."
    if chips_per_node and not sheet.used_nodes:
        yield (
            "--chips-per-node had no effect, since no job is sized by its nodes; "
            "for that, add --column nodes=HEADING."
        )


def _counts(counts: Counter[str]) -> str:
    return "; ".join(f"{count:,} {what}" for what, count in counts.items() if count)
