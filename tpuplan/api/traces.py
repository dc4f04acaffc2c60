"""The traces of jobs and faults that drive a simulation."""

from dataclasses import replace
from pathlib import Path

from tpuplan.api.settings import Given, headings
from tpuplan.capacity.simulation.faults import cubes_in_service
from tpuplan.files.traces.faults import read_fault_trace
from tpuplan.files.traces.jobs import read_job_trace
from tpuplan.model.address import resolve
from tpuplan.model.fleet import Fleet, Part
from tpuplan.model.problem import Warn, refusal
from tpuplan.model.scenario import FaultTrace, JobTrace
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.cube import CUBE_HOSTS, HOST_CHIPS

PUBLIC_TRACE_SERVERS = 400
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


def load_faults(path: Path, fleet: Fleet, servers: int | None) -> FaultTrace:
    """A trace of the fleet's own hosts is replayed on them; any other is dealt onto the fleet."""
    trace = read_fault_trace(path)
    try:
        failures = {o.node: resolve(fleet, Part.HOST, o.node) for o in trace.outages}
    except BadValue:
        watched = servers or max(trace.servers, PUBLIC_TRACE_SERVERS)
        if watched < trace.servers:
            raise refusal(
                "bad-value", f"the trace names {trace.servers} servers; raise --trace-servers", path
            ) from None
        return replace(trace, servers=watched)
    hosts = {
        node: (f.pod, f.cube or "", f.chips.bit_length() // HOST_CHIPS - 1)
        for node, f in failures.items()
    }
    return replace(trace, servers=CUBE_HOSTS * len(cubes_in_service(fleet)), hosts=hosts)
