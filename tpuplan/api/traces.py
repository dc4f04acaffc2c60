"""The traces of jobs that drive a simulation."""

from tpuplan.api.settings import Given, headings
from tpuplan.files.traces.jobs import read_job_trace
from tpuplan.model.problem import Warn
from tpuplan.model.scenario import JobTrace

TRACE_DEFAULTS: Given = {"jobs": None, "column": (), "chips_per_node": None}


class TraceReader:
    """The rows of a sweep share their job traces, which are read once."""

    def __init__(self, warn: Warn | None) -> None:
        self.warn, self._traces = warn, dict[tuple[object, ...], JobTrace]()

    def read(self, given: Given) -> JobTrace:
        if (key := tuple(given[name] for name in TRACE_DEFAULTS)) not in self._traces:
            chosen, chips = headings(given["column"]), given["chips_per_node"]
            self._traces[key] = read_job_trace(given["jobs"], chosen, self.warn, chips)
        return self._traces[key]
