"""What the state says is still on the live systems, whatever the plan says. It connects to none."""

from collections.abc import Iterator

from tpuplan.fabric.digests import tables_digest
from tpuplan.files.state.clusters import read_cluster
from tpuplan.files.state.store import StateStore
from tpuplan.live.cluster.survey import wanted_digest
from tpuplan.live.switches.difference import Tenants
from tpuplan.model.applied import SliceRecord
from tpuplan.model.control import device_of
from tpuplan.model.fleet import Failure, Fleet, Pod
from tpuplan.model.plan import Plan
from tpuplan.results.status import Effect
from tpuplan.text.names import fold, natural


def pods_not_applied(fleet: Fleet, plan: Plan, states: StateStore) -> Iterator[str]:
    digests, empty = {fold(record.name): record.digest for record in plan.pods}, tables_digest({})
    for pod in fleet.pods:
        if pod.control:
            state = states.pod(pod.control)
            settled = state.settled or (None if any(state.switches.values()) else empty)
            if settled != digests.get(fold(pod.name), empty):
                yield pod.name
        elif pod.cluster:
            record = read_cluster(states.path, pod.cluster.context)
            if record.settled.get(pod.name, "") != wanted_digest(pod, plan):
                yield pod.name


def still_wired(pod: Pod, part: Failure, states: StateStore) -> list[Effect]:
    """The slices whose circuits, as last applied, use a part."""
    if pod.cluster:
        records = read_cluster(states.path, pod.cluster.context).slices.values()
        detail = "may still use it: `apply` has not yet confirmed that its Slice is gone"
        return [Effect(r.slice, "stops", detail) for r in records if r.uid and _has(pod, r, part)]
    if not pod.control:
        return []
    state, tenants, names = states.pod(pod.control), Tenants(pod, ()), set()
    for switch, url in pod.control.urls:
        for pair, owned in state.switches[device_of(url)].items():
            fibres = tenants.fibres(switch, pair)
            on_cube = part.chips and any(fibre.cube == part.cube for fibre in fibres)
            port = f"{pod.name}/{switch}/N{pair[0]}", f"{pod.name}/{switch}/S{pair[1]}"
            if on_cube or switch == part.switch or part.fibre in fibres or part.address in port:
                names.add(owned.slice)
    detail = "may still use it: `apply` has not yet confirmed that its circuits are gone"
    return [Effect(name, "stops", detail) for name in sorted(names, key=natural)]


def _has(pod: Pod, record: SliceRecord, part: Failure) -> bool:
    places = filter(None, map(pod.partition, record.partitions))
    return any(cube == part.cube and mask & part.chips for cube, mask in places)
