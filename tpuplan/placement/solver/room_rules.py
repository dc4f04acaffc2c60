"""The model's rules for the room in each pod: what it has, and what fits in that."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ortools.sat.python.cp_model import LinearExpr

from tpuplan.model.plan import Slice, by_pod
from tpuplan.model.tolerance import RESILIENT
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.solver.admission import Amount
from tpuplan.placement.solver.variables import PodTerms, Supply, Variables
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS, WHOLE_CUBE, block_mask


def count_what_each_pod_has(by_pods: Variables) -> None:
    instance, slices = by_pods.instance, by_pods.instance.tenants
    gone = by_pod(
        slices[name] for name in (() if by_pods.may_displace else by_pods.start.displaced)
    )
    tenants = by_pod(slices[name] for name in {**by_pods.vacated, **by_pods.mended})
    for pod, room in instance.rooms.items():
        if gone[pod] or tenants[pod]:
            space = instance.space_without(pod, gone[pod])
            room = space.room(spares=instance.spares)
        if tenants[pod]:
            supply = Supply(
                *_room_as_they_leave(by_pods, space, tenants[pod]), room, instance.widest[pod]
            )
        else:
            widest = instance.widest[pod] if instance.givers else room
            supply = Supply(room.healthy, room.degraded, room.blocks, room, widest)
        by_pods.pods[pod] = PodTerms(supply)


def give_each_slice_a_pod(by_pods: Variables) -> None:
    hints = by_pods.start.given + Counter((r.slot, r.pod) for r in by_pods.start.repairs.values())
    for slot, wanted in by_pods.wanted.items():
        counts = []
        for pod in slot.pods:
            if fit := by_pods.pods[pod].supply.widest.capacity(slot.need):
                count = by_pods.pods[pod].given[slot] = by_pods.count(min(fit, by_pods.most[slot]))
                by_pods.model.add_hint(count, hints[slot, pod])
                counts.append(count)
        by_pods.model.add(LinearExpr.sum(counts) == LinearExpr.sum(wanted))


def share_out_whole_cubes(by_pods: Variables) -> None:
    for terms in by_pods.pods.values():
        supply, widest = terms.supply, terms.supply.widest
        tori = {slot: slot.need.cubes * n for slot, n in terms.given.items() if slot.need.cubes}
        has_meshes = len(tori) < len(terms.given)
        healthy_opened = by_pods.count(widest.healthy) if has_meshes else 0
        degraded_opened = by_pods.count(widest.degraded) if has_meshes and widest.degraded else 0
        if widest.degraded:
            terms.degraded_cubes = by_pods.count(widest.degraded)
            resilient = [cubes for slot, cubes in tori.items() if slot.need.resilient]
            by_pods.model.add(
                terms.degraded_cubes
                <= LinearExpr.sum(resilient) - terms.salvage.to_tori(resilient=True)
            )
        in_tori = LinearExpr.sum(list(tori.values())) - terms.salvage.to_tori()
        terms.opened = healthy_opened + degraded_opened
        terms.healthy_left = supply.healthy - (in_tori - terms.degraded_cubes) - healthy_opened
        terms.degraded_left = supply.degraded - terms.degraded_cubes - degraded_opened
        by_pods.model.add(terms.healthy_left >= 0)
        by_pods.model.add(terms.degraded_left >= 0)


def nest_the_sub_cube_slices(by_pods: Variables) -> None:
    """At each level, the slices of that size or more fit in the blocks of that size or more.

    One that is given a whole cube takes its first block, and the rest of that is free.
    """
    for terms in by_pods.pods.values():
        meshes = [(slot.need.chips, n) for slot, n in terms.given.items() if not slot.need.cubes]
        gifts = [
            (takers.block, n) for (takers, _), n in terms.salvage.gifts.items() if takers.block
        ]
        for size, level in ((1 << level, level) for level in LEVELS):
            if any(chips == size for chips, _ in meshes):
                room = [terms.supply.blocks[level], CUBE_CHIPS * terms.opened]
                room += [(CUBE_CHIPS - size * (chips < size)) * count for chips, count in gifts]
                used = [chips * count for chips, count in meshes if chips >= size]
                by_pods.model.add(LinearExpr.sum(used) <= LinearExpr.sum(room))


def free_each_shortfall_in_its_own_pod(by_pods: Variables) -> None:
    """Implied for whole counts. It stops the bound from spreading a slice over all pods."""
    for terms in by_pods.pods.values() if by_pods.displaced else ():
        free = terms.supply.least.healthy + terms.supply.least.degraded
        freed = terms.supply.healthy + terms.supply.degraded - free
        for slot, count in terms.given.items():
            if slot.need.cubes > free:
                by_pods.model.add(
                    freed + terms.salvage.to(slot) >= (slot.need.cubes - free) * count
                )


def _room_as_they_leave(
    by_pods: Variables, space: FreeCubes, tenants: Sequence[Slice]
) -> tuple[Amount, Amount, list[Amount]]:
    room = space.room(spares=True)
    # Terms are gathered in lists: `+=` on an OR-Tools sum changes it for all who hold it.
    whole: list[list[Amount]] = [[room.healthy], [room.degraded]]
    blocks: list[list[Amount]] = [[chips] for chips in room.blocks]
    sharing = defaultdict(list)
    for placed in tenants:
        for cube in placed.held if placed.name in by_pods.vacated else ():
            if cube not in space.closed:
                sharing[cube].append(placed)
        if space.held and placed.name in by_pods.instance.casualties:
            kept = space.copy()  # what its manager keeps for it is free once it is repaired
            kept.release(placed.name)
            healthy, degraded, chips, _ = kept.room(spares=True)
            before, after = (*room[:2], *room.blocks), (healthy, degraded, *chips)
            for terms, old, new in zip((*whole, *blocks), before, after, strict=True):
                terms.append((new - old) * by_pods.repaired(placed.name))
    for cube, slices in sharing.items():
        made_whole: Amount = 0
        stuck = _stuck_chips(space, cube, slices)
        if not stuck and RESILIENT.takes_cube(space.bad_links[cube]):
            made_whole = _all_leave(by_pods, slices)
            whole[space.bad_links[cube] > 0].append(made_whole)
            if slices[0].shape.is_whole_cubes:
                continue
        for level in LEVELS:
            blocks[level] += [_freed(by_pods, slices, stuck, 1 << level), -CUBE_CHIPS * made_whole]
    usable = _beyond_reserve(by_pods, space, LinearExpr.sum(whole[0]))
    return usable, LinearExpr.sum(whole[1]), list(map(LinearExpr.sum, blocks))


def _freed(by_pods: Variables, slices: Sequence[Slice], stuck: int, chips: int) -> Amount:
    """The chips of a cube's blocks of one size that only these slices stand on."""
    blocked: Counter[tuple[int, ...]] = Counter()
    masks = [placed.mask for placed in slices]
    for first in range(0, CUBE_CHIPS, chips):
        mask = block_mask(first, chips)
        if not mask & stuck and (on := tuple(at for at, its in enumerate(masks) if its & mask)):
            blocked[on] += chips
    return LinearExpr.sum(
        [total * _all_leave(by_pods, [slices[at] for at in on]) for on, total in blocked.items()]
    )


def _all_leave(by_pods: Variables, slices: Sequence[Slice]) -> Amount:
    if len(slices) == 1:
        return by_pods.vacated[slices[0].name]
    every = by_pods.model.new_bool_var("")
    by_pods.model.add_min_equality(every, [by_pods.vacated[placed.name] for placed in slices])
    return every


def _beyond_reserve(by_pods: Variables, space: FreeCubes, healthy: Amount) -> Amount:
    reserve = 0 if by_pods.instance.spares else space.reserve
    if len(space.healthy) >= reserve:
        return healthy - reserve
    usable = by_pods.count(len(space.order))
    by_pods.model.add_max_equality(usable, [0, healthy - reserve])
    return usable


def _stuck_chips(space: FreeCubes, cube: str, leaving: Sequence[Slice]) -> int:
    taken = space.taken[cube]
    for placed in leaving:
        taken &= ~placed.mask
    return (space.dead[cube] | space.held.get(cube, 0) | taken) & WHOLE_CUBE
