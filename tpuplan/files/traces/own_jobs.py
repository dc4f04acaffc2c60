"""A job trace in our own form, or any other sheet whose columns the user names."""

from collections.abc import Iterator
from dataclasses import replace
from shlex import quote

from tpuplan.model.problem import Problem
from tpuplan.reading.job_sheet import JobSheet
from tpuplan.text.bad_value import BadValue

_FIELDS = {
    "arrival": "arrivaltime submit submitted submittime",
    "duration": "runtime",
    "start": "starttime",
    "end": "endtime",
    "shape": "topology",
    "chips": "numchips chipcount tpus gpus numgpus numgpu gpunum gpucount",
    "nodes": "numnodes nnodes nodenum nodecount hosts numhosts",
}


class OwnJobs(JobSheet):
    title = "a sheet of jobs"
    fields = _FIELDS
    unit = ""
    counts_from_first = False
    ranked = "start", "end", "chips", "nodes"

    def seconds(self, name: str, text: str) -> float:
        try:
            return super().seconds(name, text)
        except BadValue as error:
            if "has no unit" not in str(error):
                raise
            flag = quote(f"{name}={self.headings[self.columns[name]]} (s)")
            raise BadValue(error.code, f"{error} If all are seconds, add --column {flag}") from None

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
