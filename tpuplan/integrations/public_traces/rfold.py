"""The traces of RFold (shuoshuc/RFold), whose header is a comment."""

import re
from collections.abc import Sequence
from contextlib import suppress
from math import fsum, prod

from tpuplan.reading.job_sheet import SIZES, JobSheet
from tpuplan.reading.job_sizes import JobSize, size_of_chips, size_of_shape
from tpuplan.reading.sheet import HEADER_ROWS, Header, Row
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted
from tpuplan.topology.wiring import Wiring, settle_wiring

_HEADINGS = "job id,arrival time (sec),topology,shape,size,duration (sec)"
_FIELDS = {"arrival": "arrivaltime", "chips": "size", "topology": ""}
_TOPOLOGY = re.compile(r"T3D_N?T|(?:T|MESH)[123]D|CLOS", re.IGNORECASE)


def is_rfold(rows: Sequence[Sequence[str]]) -> bool:
    """In our own form, a column `topology` holds shapes, and not these words."""
    headers = [[cell.lower().lstrip("# ") for cell in row] for row in rows]
    if header := next((names for names in headers if "topology" in names), None):
        at = header.index("topology")
        return {"shape", "size"} <= set(header) or any(
            _TOPOLOGY.fullmatch(cell) for row in rows for cell in row[at : at + 1]
        )
    first = next((row for row in rows if any(row) and not row[0].startswith("#")), [])
    return len(first) == 6 and first[0].isdigit() and bool(_TOPOLOGY.fullmatch(first[2]))


class RFoldJobs(JobSheet):
    title = "RFold"
    fields = _FIELDS
    sized_by = *SIZES, "topology"
    comments = ("#",)

    def find_header(self, needed: Sequence[Sequence[str]]) -> Header:
        if any("topology" in line.lower() for line in self.text.split("\n")[:HEADER_ROWS]):
            return super().find_header(needed)
        self.assumed["with no header, times are seconds"] = None
        return ",", 0, _HEADINGS.split(",")

    def new_size(self, row: Row) -> JobSize | None:
        if self.size_fields == ["nodes"]:
            return super().new_size(row)
        topology, shape = row.cells.get("topology", "").upper(), row.cells.get("shape", "")
        is_3d = "3D" in topology or not topology
        if is_3d and (size := _torus(shape, topology == "T3D_T")):
            return size
        name = "chips" if "chips" in row.cells or not shape else "shape"
        size = self.value(row, name, lambda text: size_of_chips(self._chips(text)))
        if not (size and size.shape):
            return size
        what = "3D in a shape that cannot be built" if is_3d else "2D or Clos"
        return size._replace(remarks=(f"{what}, taken by size", *size.remarks))

    def _chips(self, text: str) -> float:
        """Some of its traces have shape and size swapped, so either may be `2x4` or `4+4`."""
        try:
            terms = (term.split("x") for term in re.split(r"(?<!e)\+", text.lower()))
            return round(fsum(prod(map(self.amount, term[:8])) for term in terms), 9)
        except (BadValue, ArithmeticError):
            message = f"{quoted(text)} is not a size; write one like 64, 8x8 or 4+4"
            raise BadValue("bad-value", message) from None


def _torus(shape: str, is_twisted: bool) -> JobSize | None:
    try:
        size = size_of_shape(re.sub(r"\.0\b", "", shape))
    except BadValue:
        return None
    if not (is_twisted and size.shape):
        return size
    with suppress(BadValue):
        return size._replace(wiring=settle_wiring(size.shape, Wiring.TWISTED))
    return size._replace(remarks=("left untwisted, as the shape has no twist",))
