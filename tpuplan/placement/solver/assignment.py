"""From counts to cubes: which request takes which slot, and where in its pod."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.inventory.free_counts import Load, fewest_to_cover, need_of
from tpuplan.placement.solver.instance import Slot
from tpuplan.placement.solver.packing import Packing
from tpuplan.text.names import natural


class _Member(NamedTuple):
    name: str
    request: Request


def carry_out(packing: Packing) -> list[Slice]:
    """Put a packing into effect. Returns the evicted slices."""
    instance, occupancy = packing.instance, packing.instance.occupancy
    evicted = [occupancy.remove(name) for name in sorted(packing.evicted, key=natural)]
    moved = {name: occupancy.remove(name) for name in sorted(packing.moved, key=natural)}
    for pod, members in _members_by_pod(packing, moved).items():
        for name, request in _in_placing_order(members, packing.loads[pod]):
            spot = occupancy.spaces[pod].find(need_of(request), spares=instance.spares)
            if spot is None:
                raise AssertionError(f"the counts admit {name} to {pod}, but it does not fit")
            if name in moved:
                occupancy.add(replace(moved[name], pod=pod, cubes=spot[0], origin=spot[1]))
            else:
                occupancy.add(occupancy.new_slice(name, request, pod, spot))
    return evicted


def _members_by_pod(packing: Packing, moved: dict[str, Slice]) -> dict[str, list[_Member]]:
    groups: defaultdict[Slot, list[list[_Member]]] = defaultdict(list)
    for name, placed in moved.items():
        groups[packing.instance.move_slots[name]].append([_Member(name, placed.request)])
    for alike in packing.instance.classes:
        waiting = iter(alike.requests)
        for slot in alike.slots:
            for _, request in zip(range(packing.admitted[alike, slot]), waiting, strict=False):
                groups[slot].append([_Member(name, request) for name in request.members])
    members = defaultdict(list)
    for slot, gangs in groups.items():
        # The highest priorities come first, and so get the pods that degrade nothing.
        pods = sorted(slot.pods, key=lambda pod: packing.loads[pod].degraded_slices > 0)
        left = Counter({pod: packing.given[slot, pod] for pod in pods if packing.given[slot, pod]})
        for gang in sorted(gangs, key=len, reverse=True):
            for member, pod in zip(gang, _pods_for(len(gang), left), strict=True):
                members[pod].append(member)
    return members


def _pods_for(count: int, left: Counter[str]) -> Iterator[str]:
    """Take slots for a gang from as few pods as will do."""
    while count:
        pod = next((pod for pod in left if left[pod] >= count), None) or left.most_common(1)[0][0]
        here = min(count, left[pod])
        count -= here
        left[pod] -= here
        if not left[pod]:
            del left[pod]
        yield from [pod] * here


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
