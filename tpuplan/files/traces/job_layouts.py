"""Which layout a job trace has, by its first lines. Its file's name plays no part."""

import re
from collections.abc import Mapping

from tpuplan.files.traces.own_jobs import OwnJobs
from tpuplan.integrations.public_traces.helios import HeliosJobs, is_helios
from tpuplan.integrations.public_traces.philly import PhillyJobs
from tpuplan.integrations.public_traces.rfold import RFoldJobs, is_rfold
from tpuplan.integrations.public_traces.swf import SwfJobs, is_swf
from tpuplan.integrations.slurm.sacct import SacctJobs
from tpuplan.integrations.slurm.sacct_json import SacctJsonJobs
from tpuplan.integrations.slurm.sacct_table import sacct_header
from tpuplan.reading.headings import Headings
from tpuplan.reading.job_sheet import JobSheet
from tpuplan.reading.json_file import is_json
from tpuplan.reading.sheet import HEADER_ROWS, SEPARATORS
from tpuplan.reading.text_stream import TextStream


def layout_of(stream: TextStream, chosen: Mapping[str, str]) -> type[JobSheet]:
    if is_json(stream.head):
        if '"attempts"' in stream.head:
            return PhillyJobs
        is_slurm = re.search(r'"submission"|"jobs"\s*:\s*\[\s*\]', stream.head)
        return SacctJsonJobs if is_slurm else OwnJobs  # which refuses it, and says what it is
    lines = stream.head.split("\n")
    top = [line[:10_000] for line in lines[:HEADER_ROWS]]
    rows = [[cell.strip(' "') for cell in re.split(f"[{SEPARATORS}]", line)] for line in top]
    if is_rfold(rows):
        return RFoldJobs
    # A sheet with shapes is ours, whatever other columns it has kept from its source.
    if "shape" in chosen or any(map(_is_our_header, top)):
        return OwnJobs
    if any(map(is_helios, rows)):
        return HeliosJobs
    if sacct_header(top):
        return SacctJobs
    return SwfJobs if is_swf(lines) else OwnJobs


def _is_our_header(line: str) -> bool:
    own = Headings(OwnJobs.fields, {}, "")
    return any(
        {"arrival", "duration", "shape"} <= {own.field(cell.strip(' "'))[0] for cell in cells}
        for cells in map(line.split, SEPARATORS)
    )
