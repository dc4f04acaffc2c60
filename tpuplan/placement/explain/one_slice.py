"""One slice or gang: where it runs and on which hosts, or why it waits."""

from dataclasses import replace

from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.holding import failed_as, report_on, resource_name, without_made_up_places
from tpuplan.model.plan import Plan, Slice, slices_named
from tpuplan.placement.explain.status import occupancy_of
from tpuplan.placement.inventory.assess import faults_of
from tpuplan.placement.inventory.diagnose import causes_of_loss, diagnose
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.queue.forecast import queue_of
from tpuplan.results.status import SliceDetail, SliceStatus
from tpuplan.text.names import fold
from tpuplan.topology.cube import CUBE_HOSTS, host_mask


def slice_status(fleet: Fleet, plan: Plan, name: str, time: int) -> SliceStatus:
    if finished := next((entry for entry in plan.finished if fold(entry.name) == fold(name)), None):
        return SliceStatus((), None, finished=finished)
    occupancy = occupancy_of(fleet, plan, time)
    if any(fold(entry.name) == fold(name) for entry in plan.waiting):
        queued = next(
            q for q in queue_of(occupancy, plan.waiting) if fold(q.entry.name) == fold(name)
        )
        return SliceStatus((), queued.entry, queued=queued, time=time)
    named = slices_named(name, occupancy.slices.values(), "--slice")
    return SliceStatus(tuple(_detail(occupancy, placed) for placed in named), None)


def _detail(occupancy: Occupancy, placed: Slice) -> SliceDetail:
    pod = occupancy.spaces[placed.pod].pod
    diagnosis = diagnose(pod, occupancy.ours, placed)
    damage = [*diagnosis.lost.values(), *filter(None, [failed_as(pod, placed)])]
    faults = [*damage, *diagnosis.at_risk.values(), *causes_of_loss(pod, occupancy.ours, placed)]
    faults += faults_of(placed, pod) if placed.shape.is_whole_cubes else []
    faults += diagnosis.leaving.values()
    hosts = tuple((cube, hosts_on(pod, placed, cube)) for cube in placed.held)
    shown = without_made_up_places(pod, placed)
    detail = SliceDetail(shown, hosts, tuple(dict.fromkeys(faults)), bool(damage))
    if not pod.manager:
        return detail
    name, report = resource_name(pod, placed), report_on(pod, placed)
    return replace(
        detail,
        resource_name=name,
        reported=report.state if report else None,
        at_risk=bool(diagnosis.at_risk),
        workload=pod.manager.workload_keys(name, str(placed.shape), pod.generation.name),
    )


def hosts_on(pod: Pod, placed: Slice, name: str) -> tuple[str, ...]:
    cube = pod.cube(name)
    numbers = [n for n in range(1, CUBE_HOSTS + 1) if host_mask(n) & placed.mask]
    if cube and cube.partitions and (placed.partition or not cube.hosts):
        return tuple(cube.partitions.nodes_in(placed.mask))
    if cube and cube.hosts:
        return tuple(cube.hosts[number - 1] for number in numbers)
    return () if pod.managed else tuple(f"{pod.name}/{name}/h{number}" for number in numbers)
