"""From placed slices to the table of every switch."""

from collections.abc import Sequence

from tpuplan.model.circuit import Circuit, PodTables, Programs, Table
from tpuplan.model.fleet import Fibre, Fleet, Pod
from tpuplan.model.plan import Slice, by_pod
from tpuplan.topology.cube import SWITCHES


def wire(fleet: Fleet, slices: Sequence[Slice]) -> Programs:
    in_pod = by_pod(placed for placed in slices if placed.shape.is_whole_cubes)
    return {pod.name: _wire_pod(pod, in_pod[pod.name]) for pod in fleet.pods if not pod.managed}


def _wire_pod(pod: Pod, slices: Sequence[Slice]) -> PodTables:
    missing = {fibre for placed in slices for fibre in placed.left_out}
    unusual = {fibre.switch for fibre in (*missing, *pod.patched)}
    # With no patch and no failure, switches on which every slice is joined alike share a table.
    usual: dict[object, Table] = {}
    tables = {}
    for switch in SWITCHES:
        case = switch if switch in unusual else tuple(s.topology.next_cubes(switch) for s in slices)
        if case not in usual:
            usual[case] = _table(pod, slices, switch, missing)
        tables[switch] = usual[case]
    return tables


def _table(pod: Pod, slices: Sequence[Slice], switch: str, missing: set[Fibre]) -> Table:
    circuits = []
    for placed in slices:
        for cube, other in placed.joints(switch):
            start, end = Fibre(cube, switch, "+"), Fibre(other, switch, "-")
            north, south = pod.port_of(start), pod.port_of(end)
            if north and south and start not in missing:
                circuits.append(Circuit(north, south, placed.name))
    return tuple(sorted(circuits))
