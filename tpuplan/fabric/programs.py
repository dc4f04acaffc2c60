"""From placed slices to the table of every switch."""

from collections.abc import Sequence
from functools import lru_cache

from tpuplan.model.circuit import Circuit, PodTables, Programs, Table
from tpuplan.model.fleet import Cube, Fibre, Fleet, Pod
from tpuplan.model.generation import parse_generation
from tpuplan.model.plan import Plan, Slice, by_pod
from tpuplan.topology.cube import SWITCHES


def wire(fleet: Fleet, slices: Sequence[Slice]) -> Programs:
    in_pod = by_pod(placed for placed in slices if placed.shape.is_whole_cubes)
    return {pod.name: _wire_pod(pod, in_pod[pod.name]) for pod in fleet.pods if not pod.managed}


def as_recorded(plan: Plan) -> Programs:
    """What a plan's programs should hold, by the ports that it records."""
    in_pod, found = by_pod(placed for placed in plan.slices if placed.shape.is_whole_cubes), {}
    for record in plan.pods:
        cubes = tuple(Cube(name, port) for name, port in record.ports)
        pod = Pod(record.name, parse_generation(record.generation), cubes, patches=record.patches)
        known = [placed for placed in in_pod[pod.name] if pod.ports.keys() >= set(placed.held)]
        found[pod.name] = _wire_pod(pod, known)
    return found


def _wire_pod(pod: Pod, slices: Sequence[Slice]) -> PodTables:
    slices = [placed for placed in slices if not placed.paused_for]
    missing = {fibre for placed in slices for fibre in placed.left_out}
    unusual = {fibre.switch for fibre in (*missing, *pod.patched)}
    # With no patch and no failure, switches on which every slice is joined alike share a table.
    kinds = _kinds_of_switch(frozenset(placed.topology.switch_groups for placed in slices))
    usual: dict[int, Table] = {}
    tables = {}
    for switch, kind in zip(SWITCHES, kinds, strict=True):
        if switch in unusual:
            tables[switch] = _unusual_table(pod, slices, switch, missing)
            continue
        if kind not in usual:
            usual[kind] = _usual_table(pod, slices, switch)
        tables[switch] = usual[kind]
    return tables


@lru_cache(maxsize=64)
def _kinds_of_switch(groupings: frozenset[tuple[tuple[str, ...], ...]]) -> tuple[int, ...]:
    """A number for each switch. Two have the same if they are together in every grouping."""
    kinds: dict[object, int] = {}
    homes = [{switch: group[0] for group in groups for switch in group} for groups in groupings]
    return tuple(
        kinds.setdefault(tuple(home[switch] for home in homes), len(kinds)) for switch in SWITCHES
    )


def _usual_table(pod: Pod, slices: Sequence[Slice], switch: str) -> Table:
    ports = pod.ports
    circuits = [
        Circuit(north, south, placed.name)
        for placed in slices
        for cube, other in placed.joints(switch)
        if (north := ports[cube]) and (south := ports[other])
    ]
    return tuple(sorted(circuits))


def _unusual_table(pod: Pod, slices: Sequence[Slice], switch: str, missing: set[Fibre]) -> Table:
    circuits = []
    for placed in slices:
        for cube, other in placed.joints(switch):
            start, end = Fibre(cube, switch, "+"), Fibre(other, switch, "-")
            north, south = pod.port_of(start), pod.port_of(end)
            if north and south and start not in missing:
                circuits.append(Circuit(north, south, placed.name))
    return tuple(sorted(circuits))
