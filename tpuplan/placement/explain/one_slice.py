"""One slice or gang: where it runs and on which hosts, or why it waits."""

from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.plan import Plan, Slice, slices_named
from tpuplan.placement.explain.status import occupancy_of
from tpuplan.placement.repair.assess import faults_of
from tpuplan.placement.repair.diagnose import causes_of_loss, diagnose
from tpuplan.results.status import SliceDetail, SliceStatus
from tpuplan.text.names import fold
from tpuplan.topology.cube import CUBE_HOSTS, host_mask


def slice_status(fleet: Fleet, plan: Plan, name: str) -> SliceStatus:
    if waiting := next((entry for entry in plan.waiting if fold(entry.name) == fold(name)), None):
        return SliceStatus((), waiting)
    occupancy, details = occupancy_of(fleet, plan), []
    for placed in slices_named(name, occupancy.slices.values(), "--slice"):
        pod = occupancy.spaces[placed.pod].pod
        diagnosis = diagnose(pod, occupancy.ours, placed)
        faults = [*diagnosis.lost.values(), *causes_of_loss(pod, occupancy.ours, placed)]
        faults += faults_of(placed, pod) if placed.shape.is_whole_cubes else []
        faults += diagnosis.leaving.values()
        hosts = tuple((cube, _hosts(pod, placed, cube)) for cube in placed.held)
        details.append(
            SliceDetail(placed, hosts, tuple(dict.fromkeys(faults)), bool(diagnosis.lost))
        )
    return SliceStatus(tuple(details), None)


def _hosts(pod: Pod, placed: Slice, name: str) -> tuple[str, ...]:
    cube = pod.cube(name)
    numbers = [n for n in range(1, CUBE_HOSTS + 1) if host_mask(n) & placed.mask]
    if cube and cube.hosts:
        return tuple(cube.hosts[number - 1] for number in numbers)
    return () if pod.managed else tuple(f"{pod.name}/{name}/h{number}" for number in numbers)
