"""Slurm's accounting records, as `sacct` prints them with any of its columns."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property

from tpuplan.integrations.slurm.sacct_table import FIXED_WIDTH, column_spans, rejoined, sacct_header
from tpuplan.reading.grid import Record
from tpuplan.reading.job_sheet import NEVER_STARTED, NO_RUN_TIME, SIZES, STEP, JobSheet, Skip
from tpuplan.reading.job_sizes import JobSize, size_of_chips
from tpuplan.reading.sheet import HEADER_ROWS, Header, Row
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import DAY, HOUR, MINUTE
from tpuplan.text.words import quoted

_FIELDS = {
    "arrival": "submit",
    "duration": "elapsedraw elapsed",
    "chips": "gpus",
    "nodes": "nnodes allocnodes reqnodes",
    "tres": "alloctres allocgres reqtres reqgres",
    "cpus": "ncpus alloccpus reqcpus",
    "id": "jobid jobidraw",
    "name": "jobname",
    "state": "",
    "eligible": "",
}
_ELAPSED = re.compile(r"(?:([0-9]{1,6})-)?(?:([0-9]{1,6}):)?([0-9]{1,4}):([0-5][0-9](?:\.[0-9]+)?)")
_CHIPS = re.compile(r"(?:^|,)(?:gres[/:])?([gt]pu)(:[^=,]*)?[=:]([0-9.]+K?)(?=,|$)", re.IGNORECASE)
_ANY_CHIPS = re.compile(r'gres/[gt]pu[=:]|"gres",\s*"name"\s*:\s*"[gt]pu[":]')
_COUNT = re.compile(r"(?:^|,)(node|cpu)=([0-9.]+K?)(?=,|$)", re.IGNORECASE)
_SIZED_BY = *SIZES, "tres", "cpus"
_TIMES = "start", "end", "duration", "arrival", "eligible"
_UNKNOWN = {
    form(word)
    for word in ("None", "Unknown", "N/A", "Invalid")
    for form in (str, str.lower, str.upper)
}
_STEP_NAMES = "batch", "extern", "interactive"
_UNFINISHED = "", "RUNNING", "R", "SUSPENDED", "S"
_NO_TIME = "00:00:00", "00:00", "0:00:00", "0"


class SacctJobs(JobSheet):
    title = "Slurm's sacct"
    fields = _FIELDS
    ranked = (*JobSheet.ranked, *_FIELDS)
    comments = totals = ()  # a job may have any name
    has_dates = True
    sized_by = _SIZED_BY
    advice = ", or run sacct -P -o JobID,Submit,Start,Elapsed,NNodes,AllocTRES"

    def needed(self) -> list[Sequence[str]]:
        return [["arrival", "eligible", "start"], ["duration", "end"], _SIZED_BY]

    def find_header(self, needed: Sequence[Sequence[str]]) -> Header:
        return sacct_header(self.text.split("\n")[:HEADER_ROWS]) or super().find_header(needed)

    def records(self, separator: str, *, strict: bool = True) -> Iterator[Record]:
        fewest = 0 if separator.isspace() else sum(map(bool, self.headings))
        for line, cells in self._split(separator):
            if len(cells) > self.width:
                yield line, rejoined(cells, self.headings, separator)
            elif len(cells) >= fewest:
                yield line, cells
            elif line > self.header_line and "".join(cells).strip()[:1] not in ("", "#"):
                message = (
                    f"this row has {len(cells)} of the header's {fewest} fields; "
                    "delete it, or run sacct again with no field that holds line ends"
                )
                self.report_cell(line, "", 0, "syntax", message)

    def _split(self, separator: str) -> Iterator[Record]:
        lines = enumerate(self.stream.lines(), 1)
        if spans := column_spans(self.line_text(self.header_line + 1)):
            return ((n, [text[s] for s in spans]) for n, text in lines if text.strip("- \n"))
        if separator == FIXED_WIDTH:
            return ((n, text.removesuffix("\n").split(" ")) for n, text in lines)
        # Slurm quotes nothing, but a spreadsheet that saved its output again does.
        is_quoted = self.line_text(self.header_line).startswith('"')
        if len(separator) == 1 and (is_quoted or self._has_quoted_cells(separator)):
            return super().records(separator)
        return ((n, text.removesuffix("\n").split(separator)) for n, text in lines)

    def _has_quoted_cells(self, separator: str) -> bool:
        cell = rf'(?m)(?:^|{separator})"[^"\n]*"(?:$|{separator})'
        return separator in ",;\t" and bool(re.search(cell, self.text))

    def check_is_job(self, cells: dict[str, str]) -> None:
        if "id" in cells:
            is_step = "." in cells["id"]
        else:
            self.assumed["with no JobID, only batch and extern are known as steps"] = None
            is_step = cells.get("name") in _STEP_NAMES
        if is_step:
            raise Skip(STEP)
        if not _UNKNOWN.isdisjoint(cells.values()):
            for name in _TIMES:
                if cells.get(name) in _UNKNOWN:
                    del cells[name]
        state = cells.get("state", "").upper()
        if (
            ("start" in self.columns and "start" not in cells)
            or state.startswith(("PENDING", "PD"))
            or (state.startswith("CA") and cells.get("duration") in _NO_TIME)
        ):
            raise Skip(NEVER_STARTED)
        if "duration" in self.columns and "duration" not in cells:
            raise Skip(NO_RUN_TIME)
        if cells.keys().isdisjoint(("duration", "end")) and state not in _UNFINISHED:
            raise Skip(NO_RUN_TIME)
        if state in ("RUNNING", "R") and "duration" in cells:
            self.remarks["still running, and taken as far as they got"] += 1

    def whole_of(self, cells: dict[str, str]) -> tuple[str, str] | None:
        whole, plus, part = cells.get("id", "").partition("+")
        return (whole, part) if plus and part else None  # a bare plus marks a cell that was cut

    def has_accelerators(self, cells: dict[str, str]) -> bool:
        counts = (count for _, _, count in _CHIPS.findall(cells.get("tres", "")))
        is_cut = cells.get("tres", "").endswith("+")  # so it may have had some
        return is_cut or any(n.strip("0.") for n in counts) or super().has_accelerators(cells)

    @cached_property
    def records_accelerators(self) -> bool:
        """In any column, as a job that has only asked for some shows it too."""
        texts = ("".join(batch).lower() for batch in self.stream.batches())
        return any(map(_ANY_CHIPS.search, texts)) or super().records_accelerators

    def identity(self, cells: dict[str, str]) -> Hashable:
        return (cells["id"], cells.get("arrival"), cells.get("start")) if "id" in cells else None

    def arrival(self, row: Row) -> float | None:
        if "arrival" in self.columns:
            if row.cells.keys().isdisjoint(("arrival", "start")):
                raise Skip("with no arrival")
            return super().arrival(row)
        name = "eligible" if "eligible" in row.cells or "start" not in self.columns else "start"
        self.assumed[f"with no Submit, a job arrives at its {name.title()}"] = None
        if name not in row.cells:
            raise Skip(NEVER_STARTED)
        return self.moment(row, name)

    def length(self, text: str) -> float:
        """Slurm's `[DD-[HH:]]MM:SS`, in which 45:10 is 45 minutes."""
        if found := _ELAPSED.fullmatch(text):
            days, hours, minutes, seconds = found.groups("0")
            return int(days) * DAY + int(hours) * HOUR + int(minutes) * MINUTE + float(seconds)
        if re.fullmatch("[0-9]*[.,][0-9]*[1-9][0-9]*", text):  # Slurm counts whole seconds
            message = "looks like a spreadsheet's days; format the column as [h]:mm:ss"
            raise BadValue("bad-value", f"{quoted(text)} {message}")
        try:
            return super().length(text)
        except BadValue:
            message = f"{quoted(text)} is not a time as sacct gives it; write [DD-[HH:]]MM:SS"
            raise BadValue("bad-value", message) from None

    def new_size(self, row: Row) -> JobSize | None:
        """Its accelerators if it has any, or else its nodes, or else its processors."""
        cells = row.cells
        if "chips" in cells or "shape" in cells or not self.chosen.keys().isdisjoint(SIZES):
            return super().new_size(row)
        if (resources := cells.get("tres", "")).endswith("+"):
            message = f"{quoted(resources)} is cut short, and may hide GPUs; run sacct with -P"
            self.report(row, "tres", "bad-value", message)
            return None
        if resources and (found := _CHIPS.findall(resources)):
            # The plain entry is the sum of those that name a model.
            counts = [n for _, model, n in found if not model] or [n for _, _, n in found]
            self.assumed[f"a {found[0][0].upper()} is one chip"] = None
            size = self.value(row, "tres", lambda _: size_of_chips(sum(map(self.amount, counts))))
            if not size or size.shape:
                return size
        if "nodes" in cells:
            return super().new_size(row)
        listed = {key.lower(): count for key, count in _COUNT.findall(resources)}
        if "node" in listed:
            return self.value(row, "tres", lambda _: self.size_from("nodes", listed["node"]))
        if count := cells.get("cpus") or listed.get("cpu"):
            self.assumed["a processor is one chip"] = None
            name = "cpus" if "cpus" in cells else "tres"
            return self.value(row, name, lambda _: size_of_chips(self.amount(count)))
        if resources:
            message = f"{quoted(resources)} counts no node or GPU; add NNodes to sacct's -o"
            self.report(row, "tres", "bad-value", message)
            return None
        raise Skip("with no nodes")

    def amount(self, text: str) -> float:
        """Without --noconvert, sacct writes 2048 as 2K."""
        if len(text) > 1 and text[-1] in "Kk":
            return round(super().amount(text[:-1]) * 1024)
        return super().amount(text)
