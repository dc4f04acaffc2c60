"""What the state says is still on the live systems, whatever the plan says. It connects to none."""

from collections.abc import Iterator
from dataclasses import replace

from tpuplan.fabric.digests import spot_digest, tables_digest
from tpuplan.files.state.clusters import read_cluster
from tpuplan.files.state.store import StateStore
from tpuplan.live.cluster.survey import wanted_digest
from tpuplan.live.switches.binding import bind
from tpuplan.live.switches.difference import Tenants
from tpuplan.model.address import find_pod, resolve
from tpuplan.model.applied import PodState, SliceRecord
from tpuplan.model.circuit import Pair
from tpuplan.model.fleet import Failure, Fleet, Part, Pod
from tpuplan.model.maintenance import address_text
from tpuplan.model.plan import Plan, Slice
from tpuplan.results.note import Note
from tpuplan.results.status import Effect
from tpuplan.results.timing import MaintenanceOutlook
from tpuplan.text.names import fold, natural
from tpuplan.text.words import listed

_STILL = "may still use it: `apply` has not yet confirmed that it is gone from there"


def pods_not_applied(fleet: Fleet, plan: Plan, states: StateStore) -> Iterator[str]:
    digests, empty = {fold(record.name): record.digest for record in plan.pods}, tables_digest({})
    for pod in fleet.pods:
        if pod.control:
            state, mixed_up = bind(states, fleet, plan, pod)
            is_wired = any(switch.circuits for switch in state.switches.values())
            settled = state.settled or (None if is_wired else empty)
            is_settled = settled == digests.get(fold(pod.name), empty)
            if mixed_up or not is_settled or not _has_the_small_slices(state, pod, plan):
                yield pod.name
        elif pod.cluster:
            record = read_cluster(states.path, pod.cluster.context)
            if record.settled.get(pod.name, "") != wanted_digest(pod, plan):
                yield pod.name


def as_applied(
    outlook: MaintenanceOutlook, fleet: Fleet, plan: Plan, states: StateStore, now: float
) -> MaintenanceOutlook:
    """A cube is not ready while a live system may still run something on it."""
    pods = set(pods_not_applied(fleet, plan, states)) if outlook.ready else ()
    parts = (resolve(fleet, Part.CUBE, a) for a in outlook.ready if a.partition("/")[0] in pods)
    busy = [
        p.address
        for p in parts
        if any(still_in_use(fleet, plan, find_pod(fleet, p.pod), p, states))
    ]
    begun = {address_text(c) for w in fleet.windows if w.start <= now < w.end for c in w.cubes}
    if late := [address for address in busy if address in begun]:
        message = f"a window has begun on {listed(late, 3)}, and a slice may still run there"
        note = Note("maintenance-late", f"{message}; `tpuplan apply` stops it, or says why not")
        outlook = replace(outlook, on_time=False, notes=(*outlook.notes, note))
    return replace(
        outlook, ready=tuple(address for address in outlook.ready if address not in busy)
    )


def still_in_use(
    fleet: Fleet, plan: Plan, pod: Pod, part: Failure, states: StateStore
) -> tuple[list[Effect], str | None]:
    """The slices that use a part as last applied, and why that cannot be told, if it cannot."""
    no_state = (
        f"the state in {states.path} does not say what runs in {pod.name}; give the right "
        "--state, or run `tpuplan apply`"
    )
    if pod.cluster:
        record = read_cluster(states.path, pod.cluster.context)
        users = (r for r in record.slices.values() if (r.uid or r.intent) and _has(pod, r, part))
        effects = [Effect(its.slice, "stops", _STILL, its.owner) for its in users]
        return effects, None if pod.name in record.settled else no_state
    if not pod.control:
        return [], None
    state, mixed_up = bind(states, fleet, plan, pod)
    if mixed_up:
        return [], f"the state knows {pod.name}'s URLs as other switches'; check its `control`"
    names = sorted(set(_users(state, pod, plan, part)), key=natural)
    owners = {running.name: running.owner for running in state.slices.values()}
    effects = [Effect(name, "stops", _STILL, owners.get(name)) for name in names]
    if any(_uses(pod, s.name, pair, part) for s in state.switches.values() for pair in s.foreign):
        effects.append(Effect("a foreign circuit", "stops", "was on it when `apply` last looked"))
    is_behind = state.lineage.is_version_1 and state.lineage.digest != plan.digest
    is_renamed = not all(pod.cube(cube) for its in state.slices.values() for cube in its.cubes)
    is_unknown = state.lineage.digest is None or (part.chips and (is_behind or is_renamed))
    return effects, no_state if is_unknown else None


def _users(state: PodState, pod: Pod, plan: Plan, part: Failure) -> Iterator[str]:
    for running in state.slices.values():
        if part.chips & running.mask and fold(part.cube or "") in map(fold, running.cubes):
            yield running.name
    spots = {fold(placed.name): spot_digest(placed) for placed in _planned(pod, plan)}
    for switch in state.switches.values():
        for pair, owned in switch.circuits.items():
            # What is left on a failed switch counts only for a slice that has yet to be stopped.
            its = state.slices.get(fold(owned.slice))
            is_leaving = its and not owned.is_freed and its.spot != spots.get(fold(its.name))
            is_excused = switch.name in pod.switches_down and (part.switch or owned.is_freed)
            counts = is_leaving or not is_excused
            if counts and _uses(pod, switch.name, pair, part):
                yield owned.slice


def _uses(pod: Pod, switch: str | None, pair: Pair, part: Failure) -> bool:
    fibres = Tenants(pod, ()).fibres(switch or "", pair)
    ports = f"{pod.name}/{switch}/N{pair[0]}", f"{pod.name}/{switch}/S{pair[1]}"
    is_on_cube = bool(part.chips) and any(fibre.cube == part.cube for fibre in fibres)
    return is_on_cube or switch == part.switch or part.fibre in fibres or part.address in ports


def _has_the_small_slices(state: PodState, pod: Pod, plan: Plan) -> bool:
    """They have no circuits, so the programs' digest does not show them."""
    if state.lineage.is_version_1:
        return True
    planned = {(fold(s.name), spot_digest(s), s.mask) for s in _planned(pod, plan)}
    return planned == {(key, its.spot, its.mask) for key, its in state.slices.items()}


def _planned(pod: Pod, plan: Plan) -> Iterator[Slice]:
    name = fold(pod.name)
    return (s for s in plan.slices if fold(s.pod) == name and s.can_run)


def _has(pod: Pod, record: SliceRecord, part: Failure) -> bool:
    places = filter(None, map(pod.partition, record.partitions))
    return any(cube == part.cube and mask & part.chips for cube, mask in places)
