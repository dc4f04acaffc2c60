"""Helios (S-Lab-System-Group/HeliosData) and Acme (InternLM/AcmeTrace), which share a layout."""

import re
from collections.abc import Sequence

from tpuplan.reading.job_sheet import NEVER_STARTED, NO_RUN_TIME, JobSheet, Skip

_FIELDS = {
    "arrival": "submittime",
    "start": "starttime",
    "end": "endtime",
    "chips": "gpunum",
    "nodes": "nodenum",
}
_UNKNOWN = {"nan", "nat", "none", "null", "unknown"}  # as pandas and Slurm write an empty cell


def is_helios(row: Sequence[str]) -> bool:
    names = {re.sub("[ _]", "", cell.lower()) for cell in row}
    has_size = not names.isdisjoint(("gpunum", "nodenum"))
    return has_size and not names.isdisjoint(("submittime", "vc", "cpunum", "gputime"))


class HeliosJobs(JobSheet):
    title = "Helios or Acme"
    fields = _FIELDS
    has_dates = True

    def has_decimal_commas(self) -> bool:
        """Its numbers are whole, so 7.200 among semicolons may well be thousands."""
        return self.separator == ";" or super().has_decimal_commas()

    def check_is_job(self, cells: dict[str, str]) -> None:
        for name in ("arrival", "start", "end", "duration"):
            if name in cells and cells[name].lower() in _UNKNOWN:
                del cells[name]
        if cells.get("chips") in ("0", "0.0"):
            raise Skip("with no GPU")
        if "start" in self.columns and "start" not in cells and "arrival" in cells:
            raise Skip(NEVER_STARTED)
        if cells.get("duration", "").startswith("-") or (
            "duration" not in cells and not {"start", "end"} <= self.columns.keys()
        ):
            raise Skip(NO_RUN_TIME)
