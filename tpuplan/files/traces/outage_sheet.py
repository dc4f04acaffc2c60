"""A sheet with a row for each outage, such as `sacctmgr show event` prints."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from math import inf

from tpuplan.integrations.slurm.node_states import Health, health_of
from tpuplan.integrations.slurm.sacct_table import column_spans
from tpuplan.model.fault_trace import Outage
from tpuplan.reading.grid import Record
from tpuplan.reading.sheet import Row
from tpuplan.reading.text_stream import TextStream
from tpuplan.reading.timed_sheet import TimedSheet
from tpuplan.text.bad_value import BadValue

_COLUMNS = {
    "part": "nodename node nodeid host hostname server machine address component",
    "start": "timestart starttime started startedat failed failedat down downat from began",
    "end": "timeend endtime ended endedat mended mendedat repaired repairedat up upat to until",
    "state": "",
}
_NO_OUTAGE = Health.WELL, Health.FUTURE
_OPEN = "unknown", "none", "n/a", "-", "open", "ongoing"


class _OutageSheet(TimedSheet):
    flag = "--fault-column"
    ranked = "part", "state"
    has_dates = True
    moments = "start", "end"

    def records(self, separator: str, *, strict: bool = True) -> Iterator[Record]:
        """Without -P, sacctmgr prints columns of fixed width, with dashes under the header."""
        if not (spans := column_spans(self.line_text(2))):
            return super().records(separator, strict=strict)
        lines = enumerate(self.stream.lines(), 1)
        return ((n, [text[span] for span in spans]) for n, text in lines if text.strip("- \n"))

    def is_outage(self, row: Row) -> bool:
        """Slurm also lists events of the whole cluster, and nodes that only saved power."""
        if self.headings[self.columns["start"]].replace(" ", "").lower() != "timestart":
            return True
        with suppress(BadValue):  # a word that is not known makes no part well
            if "state" in row.cells and health_of(row.cells["state"]) in _NO_OUTAGE:
                return False
        return "part" in row.cells


def read_outage_sheet(stream: TextStream, chosen: Mapping[str, str]) -> tuple[list[Outage], float]:
    """The outages, and the length of the record. With dates, that begins at the first fault."""
    sheet = _OutageSheet(stream, _COLUMNS, [["part"], ["start"], ["end"]], chosen=chosen)
    outages = []
    for row in filter(sheet.is_outage, sheet.rows()):
        moment = partial(sheet.moment, row)
        is_open = row.cells.get("end", "-").lower() in _OPEN
        part, start, end = (
            sheet.value(row, "part", str),
            moment("start"),
            inf if is_open else moment("end"),
        )
        if part is None or start is None or end is None:
            continue
        if end < start:
            sheet.report(row, "end", "bad-value", "this outage ends before it starts; mend a time")
        outages.append(Outage(start, end, part))
    sheet.check_moments_alike()
    sheet.raise_errors()
    first = min(outages).start if any(sheet.dates.values()) and outages else 0
    last = max((time for o in outages for time in o[:2] if time < inf), default=first)
    return [Outage(s - first, min(e, last) - first, part) for s, e, part in outages], last - first
