"""From counts to cubes: which request takes which slot, and where in its pod."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.inventory.free_counts import Load, fewest_to_cover, need_of
from tpuplan.placement.solver.gangs import gangs_of, slots_by_pod
from tpuplan.placement.solver.instance import RequestClass
from tpuplan.placement.solver.packing import Packing
from tpuplan.text.names import natural


class _Member(NamedTuple):
    name: str
    request: Request


def carry_out(packing: Packing) -> list[Slice]:
    """Put a packing into effect. Returns the evicted slices."""
    instance, occupancy = packing.instance, packing.instance.occupancy
    by_pod = _members_by_pod(packing)
    evicted = [occupancy.remove(name) for name in sorted(packing.evicted, key=natural)]
    moved = {name: occupancy.remove(name) for name in sorted(packing.moved, key=natural)}
    for pod, members in by_pod.items():
        for name, request in _in_placing_order(members, packing.loads[pod]):
            spot = occupancy.spaces[pod].find(need_of(request), spares=instance.spares)
            if spot is None:
                raise AssertionError(f"the counts admit {name} to {pod}, but it does not fit")
            if name in moved:
                occupancy.add(replace(moved[name], pod=pod, cubes=spot[0], origin=spot[1]))
            else:
                occupancy.add(occupancy.new_slice(name, request, pod, spot))
    return evicted


def _members_by_pod(packing: Packing) -> dict[str, list[_Member]]:
    instance, members = packing.instance, defaultdict(list)
    gangs = gangs_of(packing)
    waiting = {alike: iter(alike.requests) for alike in instance.classes}

    def add(alike: RequestClass, pods: Sequence[str]) -> None:
        request = instance.asked[next(waiting[alike]).name]
        for name, pod in zip(instance.occupancy.missing(request), pods, strict=False):
            members[pod].append(_Member(name, request))

    left = slots_by_pod(packing)
    for alike, slot, pods in gangs:
        add(alike, pods)
        left[slot].subtract(pods)
    free = {slot: counts.elements() for slot, counts in left.items()}
    for name in sorted(packing.moved, key=natural):
        moved = _Member(name, instance.displaceable[name].request)
        members[next(free[instance.move_slots[name]])].append(moved)
    for alike in instance.classes:
        for slot in () if alike.is_gang else alike.slots:
            for _ in range(packing.admitted[alike, slot]):
                add(alike, [next(free[slot])])
    return members


def _in_placing_order(members: list[_Member], load: Load) -> list[_Member]:
    """Sub-cube slices, largest first; then tori, with those last that take the degraded cubes."""
    members = sorted(
        members, key=lambda m: (-m.request.shape.chips, -m.request.priority, natural(m.name))
    )
    last = _to_degrade(
        [m for m in members if m.request.shape.is_whole_cubes and m.request.resilient], load
    )
    return sorted(members, key=lambda m: (m.request.shape.is_whole_cubes, m.name in last))


def _to_degrade(resilient: list[_Member], load: Load) -> set[str]:
    """The fewest slices that can hold the degraded cubes, the least important among them."""
    cubes = load.degraded_cubes
    sizes = [member.request.shape.cubes for member in resilient]
    count = fewest_to_cover(sizes, cubes)
    chosen: set[str] = set()
    for name, request in sorted(
        resilient, key=lambda m: (m.request.priority, m.request.shape.chips)
    ):
        sizes.remove(request.shape.cubes)
        if cubes > 0 and fewest_to_cover(sizes, cubes - request.shape.cubes) < count - len(chosen):
            chosen.add(name)
            cubes -= request.shape.cubes
    return chosen
