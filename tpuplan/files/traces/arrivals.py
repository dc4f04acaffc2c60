"""The dates on which cubes arrive: a row a cube, or a row a delivery with a count."""

from collections.abc import Mapping
from pathlib import Path

from tpuplan.model import limits
from tpuplan.model.scenario import Arrival
from tpuplan.reading.headings import found_text
from tpuplan.reading.sheet import Sheet
from tpuplan.text.dates import DateColumn
from tpuplan.text.names import check_unlike, fold

_COLUMNS = {
    "date": "arrival arrives day arrivaldate",
    "cubes": "count quantity qty racks number",
    "cube": "rack name",
    "pod": "",
}


def read_arrivals(path: Path, headings: Mapping[str, str] | None = None) -> list[Arrival]:
    sheet = Sheet(path, _COLUMNS, [["date"]], chosen=headings)
    rows = list(sheet.rows())
    dates = DateColumn(row.cells.get("date", "") for row in rows)
    arrivals = []
    pods: dict[str, str] = {}

    def pod_name(text: str) -> str:
        if fold(text) not in pods:
            check_unlike(text, pods.values(), "pod")
        return pods.setdefault(fold(text), text)

    for row in rows:
        moment = sheet.value(row, "date", dates.parse)
        cubes = sheet.value(row, "cubes", sheet.whole_number) if "cubes" in sheet.columns else 1
        pod = sheet.value(row, "pod", pod_name) if "pod" in sheet.columns else "the pod"
        if cubes is not None and not 0 <= cubes <= limits.CUBES_A_POD:
            sheet.report(
                row, "cubes", "bad-value", f"`cubes` runs from 0 to {limits.CUBES_A_POD:,}"
            )
        elif moment and cubes and pod:
            arrivals.append(Arrival(moment.date(), cubes, pod))
    if not arrivals and not sheet.problems:
        raise sheet.fatal(sheet.header_line, 1, "missing-key", "the sheet lists no cube; add rows")
    if (
        "cubes" not in sheet.columns
        and "cube" not in sheet.columns
        and sheet.width > len(sheet.columns)
    ):
        message = (
            "is a row one cube or several? Name a column `cube` (its name) or `cubes` (a count)"
            f"{', or add --column cubes=HEADING' * (headings is not None)}; "
        ) + found_text(sheet.headings)
        sheet.add(sheet.problem_at(sheet.header_line, 1, "missing-key", message))
    sheet.raise_errors()
    return arrivals
