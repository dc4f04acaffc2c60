"""A fleet over time, and the files that drive it."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tpuplan.capacity.simulation.faults import cubes_in_service
from tpuplan.capacity.simulation.study import Study, checked, full_queue, simulate
from tpuplan.capacity.sizing.for_trace import Service, size_for_trace
from tpuplan.files.traces.faults import read_fault_trace
from tpuplan.files.traces.jobs import read_job_trace
from tpuplan.model.address import resolve
from tpuplan.model.fleet import Fleet, Part
from tpuplan.model.problem import Warn, refusal
from tpuplan.model.scenario import FaultTrace, JobTrace
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.cube import CUBE_HOSTS, HOST_CHIPS

__all__ = [
    "Service",
    "Study",
    "checked",
    "full_queue",
    "load_faults",
    "load_jobs",
    "simulate",
    "size_for_trace",
]

PUBLIC_TRACE_SERVERS = 400


def load_jobs(
    path: Path,
    headings: Mapping[str, str] | None = None,
    warn: Warn | None = None,
    chips_per_node: int | None = None,
) -> JobTrace:
    """`headings` gives the column of any field that has an unusual one, and of `count`."""
    return read_job_trace(path, headings or {}, warn, chips_per_node)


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
