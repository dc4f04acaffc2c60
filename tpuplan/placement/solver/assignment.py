"""From counts to cubes: which request takes which slot, and where in its pod."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from tpuplan.model.plan import Slice, by_pod, by_request
from tpuplan.model.request import Request
from tpuplan.placement.greedy.mending import drop_cubes, graft, moved_to
from tpuplan.placement.inventory.free_counts import Load, Need, fewest_to_cover, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes, Spot
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import outranks
from tpuplan.placement.solver.gangs import gangs_of, slots_by_pod
from tpuplan.placement.solver.instance import RequestClass
from tpuplan.placement.solver.packing import Packing
from tpuplan.text.names import fold, natural
from tpuplan.topology.cube import WHOLE_CUBE, block_mask


class _Member(NamedTuple):
    name: str
    request: Request
    need: Need  # of the pod's free room


def carry_out(packing: Packing, occupancy: Occupancy) -> dict[str, str]:
    """Put a packing into effect. For each displaced slice, it gives the request that gains."""
    instance, members = packing.instance, _members_by_pod(packing)
    lifted = {n: occupancy.remove(n) for n in sorted({*packing.displaced, *packing.repairs})}
    for giver, gifts in packing.gifts_by_giver().items():
        drop_cubes(occupancy, giver, gifts)
    for name, repair in packing.repairs.items():
        was, space = lifted[name], occupancy.spaces[repair.pod]
        mask = WHOLE_CUBE if repair.slot.need.cubes else block_mask(0, was.shape.chips)
        space.take([cube for _, cube in repair.gifts] + was.held * (repair.pod == was.pod), mask)
    arrivals = []
    for pod, its in members.items():
        space = occupancy.spaces[pod]
        # A spare stays one, and the cubes of a victim are what is taken.
        cleared = [
            c
            for n in packing.evicted
            if lifted[n].pod == pod and space.reserve
            for c in lifted[n].held
        ]
        for member in _in_placing_order(its, packing.loads[pod]):
            old = lifted.get(member.name)
            own = [lost.cube for lost in old.lost] if old and old.pod == pod else cleared
            spot = _spot(space, member, own, spares=instance.spares)
            if old and old.name in packing.repairs:
                placed = _repaired(old, pod, spot, packing.repairs[old.name].gifts)
            elif old:
                placed = moved_to(old, pod, spot)
            else:
                placed = occupancy.new_slice(member.name, member.request, pod, spot)
            occupancy.add(placed)
            arrivals.append(placed)
    displaced = [lifted[name] for name in sorted(packing.displaced, key=natural)]
    return _heirs(displaced, arrivals, packing.moved)


def _spot(space: FreeCubes, member: _Member, own: Sequence[str], *, spares: bool) -> Spot:
    if not member.need.chips:
        return (), None if member.request.shape.is_whole_cubes else (0, 0, 0)
    if (spot := space.find(member.need, spares=spares, own=own)) is None:
        raise AssertionError(
            f"the counts admit {member.name} to {space.pod.name}, but it does not fit"
        )
    return spot


def _repaired(was: Slice, pod: str, spot: Spot, gifts: Sequence[tuple[str, str]]) -> Slice:
    cubes = (*spot[0], *(cube for _, cube in gifts))
    if pod == was.pod:
        return replace(graft(was, cubes), origin=spot[1])
    return moved_to(was, pod, (cubes, spot[1]))


def _heirs(
    displaced: Sequence[Slice], arrivals: Sequence[Slice], moved: frozenset[str]
) -> dict[str, str]:
    """The claim that got each one's chips, its gang's, or the spares that those now stand in for.

    A slice that was moved there stands for its own heir.
    """
    in_pod, gangs, heirs = by_pod(arrivals), by_request(displaced), {}
    was = {placed.name: placed for placed in displaced}

    def takers(gone: Slice) -> list[Slice]:
        gang = gangs[fold(gone.request.name)]
        near = {s.name: s for member in gang for s in in_pod[member.pod] if s.name != gone.name}
        return sorted(
            near.values(),
            key=lambda s: (
                not _overlap(s, gone),
                not any(_overlap(s, member) for member in gang),
                natural(s.name),
            ),
        )

    for gone in displaced:
        line, seen = takers(gone), {gone.name}
        for taker in line:  # it grows as it is read
            if taker.name in moved and taker.name not in seen:
                seen.add(taker.name)
                line += takers(was[taker.name])
        heirs[gone.name] = next(
            placed.request.name
            for placed in chain(line, arrivals)
            if placed.name not in moved
            and (gone.name in moved or outranks(placed.request.priority, gone.request.priority))
        )
    return heirs


def _overlap(one: Slice, other: Slice) -> bool:
    shares_cube = one.pod == other.pod and not set(one.held).isdisjoint(other.held)
    return shares_cube and bool(one.mask & other.mask)


def _members_by_pod(packing: Packing) -> dict[str, list[_Member]]:
    instance, members = packing.instance, defaultdict(list)
    gangs = gangs_of(packing)
    waiting = {alike: iter(alike.requests) for alike in instance.classes}

    def add(alike: RequestClass, pods: Sequence[str]) -> None:
        request = instance.asked[next(waiting[alike]).name]
        for name, pod in zip(instance.occupancy.missing(request), pods, strict=False):
            members[pod].append(_Member(name, request, need_of(request)))

    left = slots_by_pod(packing)
    for alike, slot, pods in gangs:
        add(alike, pods)
        left[slot].subtract(pods)
    free = {slot: counts.elements() for slot, counts in left.items()}
    for name in sorted(packing.moved, key=natural):
        slot = instance.move_slots[name]
        members[next(free[slot])].append(_Member(name, instance.tenants[name].request, slot.need))
    for name, repair in packing.repairs.items():
        members[repair.pod].append(_Member(name, instance.tenants[name].request, repair.need))
    for alike in instance.classes:
        for slot in () if alike.is_gang else alike.slots:
            for _ in range(packing.admitted[alike, slot]):
                add(alike, [next(free[slot])])
    return members


def _in_placing_order(members: list[_Member], load: Load) -> list[_Member]:
    """Sub-cube slices, largest first; then tori, with those last that take the degraded cubes."""
    members = sorted(members, key=lambda m: (-m.need.chips, -m.request.priority, natural(m.name)))
    last = _to_degrade([m for m in members if m.need.cubes and m.need.resilient], load)
    return sorted(members, key=lambda m: (m.need.cubes > 0, m.name in last))


def _to_degrade(resilient: list[_Member], load: Load) -> set[str]:
    """The fewest slices that can hold the degraded cubes, the least important among them."""
    cubes, sizes = load.degraded_cubes, [member.need.cubes for member in resilient]
    count = fewest_to_cover(sizes, cubes)
    chosen: set[str] = set()
    for name, _, need in sorted(resilient, key=lambda m: (m.request.priority, m.need.chips)):
        sizes.remove(need.cubes)
        if cubes > 0 and fewest_to_cover(sizes, cubes - need.cubes) < count - len(chosen):
            chosen.add(name)
            cubes -= need.cubes
    return chosen
