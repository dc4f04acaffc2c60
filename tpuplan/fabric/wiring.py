"""From placed slices to the table of every switch."""

from collections.abc import Sequence

from tpuplan.model.circuit import Circuit, PodTables, Programs, Table
from tpuplan.model.fleet import Fibre, Fleet, Pod
from tpuplan.model.plan import Slice, by_pod
from tpuplan.placement.repair.assess import joints
from tpuplan.topology.cube import SWITCHES, switch_axis


def wire(fleet: Fleet, slices: Sequence[Slice]) -> Programs:
    in_pod = by_pod(slices)
    return {pod.name: _wire_pod(pod, in_pod[pod.name]) for pod in fleet.pods if not pod.managed}


def _wire_pod(pod: Pod, slices: Sequence[Slice]) -> PodTables:
    missing = {fibre for placed in slices for fibre in placed.left_out}
    unusual = {fibre.switch for fibre in (*missing, *pod.patched)}
    # With no patch and no failure, the 16 switches of an axis hold one and the same table.
    usual: dict[int, Table] = {}
    tables = {}
    for switch in SWITCHES:
        axis = switch_axis(switch)
        if switch in unusual:
            tables[switch] = _table(pod, slices, switch, missing)
            continue
        if axis not in usual:
            usual[axis] = _table(pod, slices, switch, missing)
        tables[switch] = usual[axis]
    return tables


def _table(pod: Pod, slices: Sequence[Slice], switch: str, missing: set[Fibre]) -> Table:
    circuits = []
    for placed in slices:
        for cube, other in joints(placed, switch_axis(switch)):
            start, end = Fibre(cube, switch, "+"), Fibre(other, switch, "-")
            north, south = pod.port_of(start), pod.port_of(end)
            if north and south and start not in missing:
                circuits.append(Circuit(north, south, placed.name))
    return tuple(sorted(circuits))
