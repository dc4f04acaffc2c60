"""The running slices of an older plan, carried onto a fleet that may have been edited since."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tpuplan.model.fleet import Fibre, Fleet, Pod
from tpuplan.model.holding import as_reported, on_its_block
from tpuplan.model.plan import PodRecord, Slice, by_pod
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.model.tolerance import tolerance_of
from tpuplan.results.note import Note
from tpuplan.text.names import fold
from tpuplan.text.words import listed


@dataclass
class Carried:
    slices: list[Slice] = field(default_factory=list)
    recabled: dict[str, str] = field(default_factory=dict)  # why a slice has to restart
    notes: list[Note] = field(default_factory=list)


def follow_fleet_edits(
    fleet: Fleet, slices: Sequence[Slice], records: Sequence[PodRecord]
) -> Carried:
    """Follow renamed and recabled cubes. Refuse what would leave a running slice nowhere."""
    found = Carried()
    problems = []
    recorded = {fold(record.name): record for record in records}
    for name, tenants in by_pod(slices).items():
        pod, record = fleet.pod(name), recorded.get(fold(name))
        faults = list(_pod_faults(name, pod, record))
        if pod and not faults:
            names = _cube_names(pod, tenants, record, found.notes)
            faults = [
                f"cube {pod.name}/{cube} is not in the fleet; put it back and list it as failed "
                "or draining"
                for cube in dict.fromkeys(cube for s in tenants for cube in s.held)
                if cube not in names
            ]
            tenants = [s for s in tenants if not faults or not names.keys() >= set(s.held)]
            may_be_recabled = record and not pod.managed and not _is_as_recorded(pod, record, names)
            for placed in () if faults else tenants:
                cubes = tuple(names[cube] if cube else None for cube in placed.cubes)
                lost = tuple(
                    entry._replace(cube=cube.name)
                    for entry in placed.lost
                    if (cube := pod.cube(entry.cube))
                )
                is_same = (pod.name, cubes, lost) == (placed.pod, placed.cubes, placed.lost)
                now = placed if is_same else replace(placed, pod=pod.name, cubes=cubes, lost=lost)
                found.slices.append(on_its_block(pod, now))
                if placed.partition and found.slices[-1].origin is None:
                    faults.append(
                        f"partition {placed.partition} is not in the fleet; import the nodes again"
                    )
                if record and may_be_recabled and placed.shape.is_whole_cubes:
                    _follow_cabling(placed, names, pod, record, found)
        running = listed(dict.fromkeys(placed.request.name for placed in tenants))
        problems += [
            Problem("fleet-conflict", f"{fault}, or --release what runs there ({running})")
            for fault in faults
        ]
    if problems:
        raise TpuplanError(problems)
    _revive(fleet, found.slices)
    return found


def _revive(fleet: Fleet, slices: list[Slice]) -> None:
    """To repair a slice that its manager has brought back would stop it."""
    for index, placed in enumerate(slices):
        pod = fleet.pod(placed.pod) if None in placed.cubes else None
        if pod and pod.slices and (whole := as_reported(pod, placed)):
            rivals = (s for s in slices if s is not placed and s.pod == placed.pod)
            if not any(s.mask & whole.mask and set(s.held) & set(whole.held) for s in rivals):
                slices[index] = whole


def _pod_faults(name: str, pod: Pod | None, record: PodRecord | None) -> Iterator[str]:
    if pod is None:
        yield f"pod {name} is not in the fleet; put it back and set it to draining"
    elif record and record.generation != pod.generation.name:
        yield f"pod {name} was {record.generation} and is now {pod.generation.name}; change it back"
    elif record and record.managed != pod.managed:
        yield f"pod {name} is {'now' if pod.managed else 'no longer'} managed; change it back"


def _cube_names(
    pod: Pod, tenants: Sequence[Slice], record: PodRecord | None, notes: list[Note]
) -> dict[str, str]:
    """Each used cube's name today. A new name on a vanished cube's port is that cube renamed."""
    used = dict.fromkeys(cube for placed in tenants for cube in placed.held)
    names = {name: cube.name for name in used if (cube := pod.cube(name))}
    for name, port in record.ports if record else ():
        heir = pod.cubes_by_port.get(port)
        if name in used and name not in names and heir and heir.name not in names.values():
            names[name] = heir.name
            message = f"cube {pod.name}/{name} is taken to be renamed {heir.name}, on port {port}"
            notes.append(Note("renamed", message))
    return names


def _is_as_recorded(pod: Pod, record: PodRecord, names: dict[str, str]) -> bool:
    ports = (pod.ports[names[cube]] == port for cube, port in record.ports if cube in names)
    return not record.patches and not pod.patches and all(ports)


def _follow_cabling(
    placed: Slice, names: dict[str, str], pod: Pod, record: PodRecord, found: Carried
) -> None:
    ports, patches = dict(record.ports), dict(record.patches)
    moved = [
        f"{pod.name}/{names[cube]} moved from port {ports[cube]} to {pod.ports[names[cube]]}"
        for cube in placed.held
        if cube in ports and ports[cube] != pod.ports[names[cube]]
    ]
    old_name = {names[cube]: cube for cube in placed.held}
    fibres = {fibre for fibre in patches if fibre.cube in placed.cubes}
    fibres |= {f._replace(cube=old_name[f.cube]) for f in pod.patched if f.cube in old_name}
    patched = [
        fibre
        for fibre in sorted(fibres)
        if patches.get(fibre) != pod.patched.get(fibre._replace(cube=names[fibre.cube]))
    ]
    live = [f"{pod.name}/{fibre}" for fibre in patched if _was_live(placed, fibre)]
    if moved:
        found.recabled[placed.name] = f"recabled: {listed(moved, 3)}"
    elif live and not tolerance_of(placed.request).runs_degraded:
        found.recabled[placed.name] = f"recabled: {listed(live, 3)} moved to another port"
    elif live:
        message = (
            f"the circuit of {listed(live, 3)} follows its patch, with no restart of {placed.name}"
        )
        found.notes.append(Note("patched", message, placed.name))


def _was_live(placed: Slice, fibre: Fibre) -> bool:
    return any(
        (cube if fibre.side == "+" else other) == fibre.cube
        and Fibre(cube, fibre.switch, "+") not in placed.left_out
        for cube, other in placed.joints(fibre.switch)
    )
