"""Repairs that disturb no running slice: one by one if that mends all, and else chosen together."""

from collections.abc import Callable, Sequence
from itertools import groupby

from tpuplan.model.plan import Slice
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.repair.carry_out import carry_out
from tpuplan.placement.repair.casualties import (
    casualties_of,
    chips_by_priority,
    runs_in_its_pod,
)
from tpuplan.placement.repair.swap_cubes import move_whole, repair_in_place

Doubts = dict[int, int]  # for each priority that is not proved, the more chips that might run


def repair_together(
    occupancy: Occupancy,
    broken: Callable[[], list[Slice]],
    effort: float,
    *,
    salvage: bool,
    lowest: float,
) -> Doubts:
    """`broken` gives the slices that lack cubes, in the order of their turns.

    A slice below the `lowest` priority is touched only where that helps one above it.
    """

    def all_that_go_one_by_one() -> None:
        while _one_by_one(occupancy, [s for s in broken() if s.request.priority >= lowest]):
            pass

    before = broken()
    all_that_go_one_by_one()
    after = [occupancy.slices[placed.name] for placed in before]
    running = [s for s in after if None not in s.cubes and runs_in_its_pod(occupancy, s)]
    wanted = chips_by_priority(s for s in before if s.request.priority >= lowest)
    in_hand = chips_by_priority(running)
    if in_hand == wanted or (len(before) == 1 and None in after[0].cubes):
        return {}
    if not effort:
        return dict(wanted - in_hand)
    from tpuplan.placement.repair.joint_search import best_repairs  # OR-Tools is slow to load

    put_back(occupancy, before)
    casualties = casualties_of(occupancy, before, salvage=salvage)
    rooms = {name: space.room(spares=True) for name, space in occupancy.spaces.items()}
    found = best_repairs(casualties, rooms, in_hand, sorted(wanted, reverse=True), effort)
    if found.choice:
        carry_out(occupancy, casualties, found.choice)
        all_that_go_one_by_one()  # such as a strict slice that also waits for a switch
    else:
        put_back(occupancy, after)
    now = (occupancy.slices[placed.name] for placed in before)
    chips = chips_by_priority(s for s in now if None not in s.cubes)
    return {p: bound - chips[p] for p, bound in found.bounds.items() if bound > chips[p]}


def _one_by_one(occupancy: Occupancy, broken: Sequence[Slice]) -> bool:
    """Repair in place what can be. True once a slice has moved, as that frees cubes."""
    for _, equals in groupby(broken, lambda placed: placed.request.priority):
        stuck = []
        for placed in equals:
            with occupancy.repairing(placed.name):
                if not repair_in_place(occupancy, placed.name):
                    stuck.append(placed)
        if any(move_whole(occupancy, placed.name) for placed in stuck):
            return True
    return False


def put_back(occupancy: Occupancy, slices: Sequence[Slice]) -> None:
    changed = [placed for placed in slices if occupancy.slices[placed.name] != placed]
    for placed in changed:
        occupancy.remove(placed.name)
    for placed in changed:
        occupancy.add(placed)
