"""A fault trace in any of its forms, set against a fleet's parts."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tpuplan.files.plan.history_file import HISTORY
from tpuplan.files.plan.past import recorded_outages
from tpuplan.files.traces.fault_events import read_fault_events
from tpuplan.files.traces.outage_sheet import read_outage_sheet
from tpuplan.model.address import resolve_any
from tpuplan.model.components import component_of, components_in
from tpuplan.model.fault_trace import Component, FaultTrace
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem, Warn, refusal
from tpuplan.reading.json_file import JsonFile
from tpuplan.reading.text_stream import TextStream
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import natural
from tpuplan.text.words import counted, listed

PUBLIC_TRACE_SERVERS = 400


def read_fault_trace(
    path: Path, fleet: Fleet | None, servers: int | None, chosen: Mapping[str, str], warn: Warn
) -> FaultTrace:
    """One that names parts of the fleet is about those; any other is about `servers` hosts."""
    usual = None
    if is_history := path.is_dir() or path.name == HISTORY.name:
        outages, length = recorded_outages(path if path.is_dir() else path.parent, warn)
    elif (stream := TextStream(path)).head.lstrip().startswith(("[", "{")):
        outages, length = read_fault_events(JsonFile(path, "".join(stream.lines())))
        usual = PUBLIC_TRACE_SERVERS
    else:
        outages, length = read_outage_sheet(stream, chosen)
    if not (outages and length):
        cause = "has no length" if outages else "holds no fault"
        raise refusal(
            "bad-value", f"this record {cause}, so it gives no rate; use a longer one", path
        )
    nodes = sorted({outage.node for outage in outages}, key=natural)
    if fleet and (parts := _parts(fleet, nodes)):
        if others := [node for node in nodes if node not in parts]:
            message = (
                f"passed over {counted(len(others), 'part')} that the fleet does not have in "
                f"service: {listed(others, 3)}"
            )
            warn(Problem("skipped", message, str(path), severity="warning"))
        own = (outage for outage in outages if outage.node in parts)
        return FaultTrace(tuple(sorted(own)), length, components_in(fleet), parts)
    watched = servers or (usual and max(usual, len(nodes)))
    if is_history or not watched:
        cause = (
            f"it names no part of the fleet, as {nodes[0]} is not one"
            if fleet
            else "no fleet is given"
        )
        mend = "give its own fleet" + ", or --trace-servers N" * (not is_history)
        raise refusal("missing-key", f"how many parts does this cover? For {cause}; {mend}", path)
    if watched < len(nodes):
        raise refusal(
            "bad-value", f"the trace names {len(nodes)} servers; raise --trace-servers", path
        )
    return FaultTrace(tuple(sorted(outages)), length, {"host": watched})


def _parts(fleet: Fleet, nodes: list[str]) -> dict[str, Component]:
    found = {}
    for node in nodes:
        with suppress(BadValue):
            found[node] = component_of(fleet, resolve_any(fleet, node))
    return {node: part for node, part in found.items() if part}
