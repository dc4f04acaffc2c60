"""A job trace in our own form, or any other sheet whose columns the user names."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from shlex import quote

from tpuplan.model.generation import parse_generation
from tpuplan.model.problem import Problem
from tpuplan.reading.job_sheet import SIZES, JobSheet
from tpuplan.reading.job_sizes import JobSize
from tpuplan.reading.sheet import Row
from tpuplan.text.bad_value import BadValue

_FIELDS = {
    "arrival": "arrivaltime submit submitted submittime",
    "duration": "runtime",
    "start": "starttime",
    "end": "endtime",
    "shape": "topology",
    "chips": "numchips chipcount tpus gpus numgpus numgpu gpunum gpucount",
    "nodes": "numnodes nnodes nodenum nodecount hosts numhosts",
    "generation": "",
}


class OwnJobs(JobSheet):
    title = "a sheet of jobs"
    fields = _FIELDS
    unit = ""
    counts_from_first = False
    ranked = "start", "end", "chips", "nodes"
    sized_by = *SIZES, "generation"
    save = "save it as CSV. Of JSON, Philly's log and `sacct --json` are read"

    def new_size(self, row: Row) -> JobSize | None:
        size = super().new_size(row)
        if size and "generation" in row.cells:
            return self.value(row, "generation", partial(_of_generation, size))
        return size

    def warnings(self) -> Iterator[Problem]:
        for index, heading in enumerate(self.headings):
            is_count = heading.lower().strip("# :*") == "count"
            if is_count and "count" not in self.chosen and index not in self.columns.values():
                message = (
                    "the `count` column is ignored, so each job is one slice; "
                    f"for gangs, add --column {quote(f'count={heading}')}"
                )
                problem = self.problem_at(self.header_line, 1, "ignored-column", message)
                yield replace(problem, severity="warning", excerpt=None)


def _of_generation(size: JobSize, text: str) -> JobSize:
    name = parse_generation(text).name
    if size.generation not in (None, name):
        raise BadValue("conflict", f"the shape is of {size.generation}, not {name}; mend one")
    return size._replace(generation=name)
