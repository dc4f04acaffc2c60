"""From the counts of a joint choice to cubes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from tpuplan.model.plan import Slice
from tpuplan.placement.inventory.free_cubes import Spot
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.repair.casualties import Casualty, Choice
from tpuplan.placement.repair.swap_cubes import drop_cubes, graft, moved_to, without_cubes


def carry_out(occupancy: Occupancy, casualties: Sequence[Casualty], choice: Choice) -> None:
    """A priority's cubes are offered only once all below it have theirs."""
    chosen = [casualty for casualty in casualties if casualty.placed.name in choice.pods]
    for casualty in chosen:
        placed = occupancy.remove(casualty.placed.name)
        if _is_in_place(casualty, choice):
            occupancy.spaces[placed.pod].take(placed.held, placed.mask)
    givers = [c.placed for c in casualties if c.may_give and c.placed.name not in choice.pods]
    # The least important give first, and of those the one that is furthest from running.
    givers.sort(key=lambda placed: (placed.request.priority, -placed.cubes.count(None)))
    offers: dict[tuple[str, str], int] = {}  # each cube's turn to be taken; a free one's is 0
    chosen.sort(key=lambda c: (c.priority, not c.whole.cubes, c.whole.resilient, -c.whole.chips))
    for priority, equals in groupby(chosen, lambda casualty: casualty.priority):
        for turn, giver in enumerate(givers, 1):
            if giver.request.priority <= priority and (giver.pod, giver.held[0]) not in offers:
                offers |= {(giver.pod, cube): turn for cube in giver.held}
                _offer(occupancy, giver)
        for casualty in equals:
            _repair(occupancy, casualty, choice, offers)
    for giver in givers:
        _take_back_what_is_left(occupancy, giver)


def _is_in_place(casualty: Casualty, choice: Choice) -> bool:
    return choice.pods[casualty.placed.name] == casualty.placed.pod


def _offer(occupancy: Occupancy, placed: Slice) -> None:
    space = occupancy.spaces[placed.pod].copy()
    space.give_back(placed.held, placed.mask)
    drop_cubes(occupancy, placed.name, (space.healthy | space.degraded) & set(placed.held))


def _take_back_what_is_left(occupancy: Occupancy, was: Slice) -> None:
    space, now = occupancy.spaces[was.pod], occupancy.slices[was.name]
    gone = [cube for cube in was.held if cube not in now.held and space.taken[cube]]
    occupancy.update(without_cubes(was, gone))


def _repair(
    occupancy: Occupancy, casualty: Casualty, choice: Choice, offers: Mapping[tuple[str, str], int]
) -> None:
    placed, pod = casualty.placed, choice.pods[casualty.placed.name]
    space, in_place = occupancy.spaces[pod], _is_in_place(casualty, choice)
    need = casualty.lacking if in_place else casualty.whole
    own = [lost.cube for lost in placed.lost] if in_place else []

    def first(cubes: set[str], count: int) -> list[str]:
        by_turn = sorted(
            space.in_order(cubes), key=lambda c: (offers.get((pod, c), 0), c not in own)
        )
        return by_turn[:count]

    spot: Spot | None
    if need.cubes:
        key = pod, casualty.priority
        degraded = min(need.cubes, choice.degraded.get(key, 0)) if need.resilient else 0
        choice.degraded[key] = choice.degraded.get(key, 0) - degraded
        spot = (
            (*first(space.healthy, need.cubes - degraded), *first(space.degraded, degraded)),
            None,
        )
    else:
        to_split = first(space.degraded, 1) or first(space.healthy, 1)
        spot = space.find_block(need.chips, space.partial)
        spot = spot or ((tuple(to_split), (0, 0, 0)) if to_split else None)
    if spot is None or len(spot[0]) < need.cubes:
        raise AssertionError(f"{pod} lacks the room that the repair of {placed.name} counted on")
    repaired = replace(graft(placed, spot[0]), origin=spot[1]) if in_place else None
    occupancy.add(repaired or moved_to(placed, pod, spot))
