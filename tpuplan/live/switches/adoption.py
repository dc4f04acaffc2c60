"""Requests for what already runs, kept only if a plan made from them has those very circuits."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from tpuplan.fabric.programs import wire
from tpuplan.fabric.recognition import recognise_slices
from tpuplan.live.switches.difference import Tenants
from tpuplan.model.circuit import PodTables
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.live_table import LiveTable
from tpuplan.model.options import Options
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.planner import place
from tpuplan.results.adoption import Unexplained
from tpuplan.results.drift import ReadBack
from tpuplan.text.words import counted, listed, quoted
from tpuplan.topology.cube import SWITCHES


def adopt_pod(fleet: Fleet, pod: Pod, found: ReadBack) -> Iterator[Request | Unexplained]:
    tables = {s: found.tables[pod.name, s] for s in SWITCHES if (pod.name, s) in found.tables}
    if unknown := [s for s in SWITCHES if s not in tables and s not in pod.switches_down]:
        why = next((f": {p.message}" for p in found.problems if p.pod == pod.name), "")
        yield Unexplained(
            pod.name, f"{listed(unknown, 4)} could not be read{why}", switch=unknown[0]
        )
    for switch, table in tables.items():
        for key in table.unplaceable:
            yield Unexplained(pod.name, f"{quoted(key)} is on unknown ports", switch=switch)
    recognised = list(recognise_slices(pod, tables))
    yield from (entry for entry in recognised if isinstance(entry, Unexplained))
    requests = {entry.name: entry for entry in recognised if isinstance(entry, Request)}
    alone = replace(fleet, pods=(pod,))
    trial = place(alone, list(requests.values()), None, Options())
    for entry in trial.unplaced:
        why = f"they form a slice, which {entry.reason.partition('; mend')[0]}"
        yield Unexplained(pod.name, why, requests[entry.name].cubes)
    programs = wire(alone, trial.slices)[pod.name]
    for placed in trial.slices:
        yield from _checked(pod, placed, programs, tables)


def _checked(
    pod: Pod, placed: Slice, programs: PodTables, tables: Mapping[str, LiveTable]
) -> Iterator[Request | Unexplained]:
    tenants, missing, extra = Tenants(pod, [placed]), [], []
    for switch, table in tables.items():
        wanted = {circuit[:2] for circuit in programs[switch] if circuit.slice == placed.name}
        missing += [
            f"{pod.name}/{tenants.fibres(switch, p)[0]}" for p in sorted(wanted - table.pairs)
        ]
        on_its_cubes = (p for p in sorted(table.pairs - wanted) if tenants.on_cubes(switch, p))
        extra += [f"{switch} N{north}-S{south}" for north, south in on_its_cubes]
    cubes = tuple(placed.held)
    if missing:
        why = (
            f"they form a {placed.shape} that lacks {counted(len(missing), 'circuit')}, at "
            f"{listed(missing, 3)}; mark those links failed, or mend them"
        )
        yield Unexplained(pod.name, why, cubes)
        return
    yield placed.request
    if extra:
        why = f"{placed.name} is adopted, but its plan leaves out {listed(extra, 3)}"
        yield Unexplained(pod.name, why, cubes)
