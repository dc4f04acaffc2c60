"""A running slice takes the form that its request now has, on its own cubes where it can."""

from collections.abc import Sequence
from dataclasses import replace

from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.changed_requests import is_off_its_pins, is_ruled_out
from tpuplan.placement.inventory.eligibility import exclusion
from tpuplan.placement.inventory.free_counts import need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes, Spot
from tpuplan.placement.inventory.occupancy import Occupancy


def stays(fleet: Fleet, placed: Slice, now: Request) -> bool:
    """Whether a member is already as the new request wants it."""
    was = placed.request
    return (
        (now.shape, now.wiring) == (was.shape, was.wiring)
        and placed.number <= now.count
        and not is_ruled_out(fleet, placed, now)
        and not is_off_its_pins(placed, now, to_the_letter=now.count == was.count)
    )


def lift_out(occupancy: Occupancy, request: Request) -> list[Slice]:
    """Takes out the members that must change, and gives them. The others get the new request."""
    old = occupancy.members(request)
    for placed in old:  # its own cubes do not become spares by passing through the pool
        space = occupancy.spaces[placed.pod]
        space.reserve = min(space.reserve, len(space.healthy))
    leaving = [occupancy.remove(s.name) for s in old if not stays(occupancy.fleet, s, request)]
    for placed in occupancy.members(request):
        occupancy.update(replace(placed, request=request))
    return leaving


def on_own_cubes(occupancy: Occupancy, request: Request, leaving: Sequence[Slice]) -> bool:
    """Each member keeps what it can of its cubes, and takes any more from its own pod.

    False if none found a place.
    """
    dropped, has_placed = [placed for placed in leaving if placed.number > request.count], False
    for was in leaving:
        space = occupancy.spaces[was.pod]
        if was in dropped or exclusion(request, space.pod, space.switches_down):
            continue
        awaited = space.awaited
        space.awaited = awaited | {cube for s in leaving if s.pod == was.pod for cube in s.held}
        spot = _spot_near(space, was, request, [s for s in dropped if s.pod == was.pod])
        space.awaited = awaited
        if spot:
            occupancy.add(
                occupancy.new_slice(request.members[was.number - 1], request, was.pod, spot)
            )
            has_placed = True
    return has_placed


def _spot_near(
    space: FreeCubes, was: Slice, request: Request, dropped: Sequence[Slice]
) -> Spot | None:
    need = need_of(request)
    cubes = dict.fromkeys(c for s in (was, *dropped) for c in s.held if space.is_open(c))
    if not need.cubes:
        return space.find_block(need.chips, cubes)
    usable = space.healthy | space.degraded if need.resilient else space.healthy
    spot = space.find_with([cube for cube in cubes if cube in usable], need)
    if spot and need.cubes == len(was.cubes):  # then each cube that it keeps, keeps its place
        new = (cube for cube in spot[0] if cube not in was.cubes)
        return tuple(cube if cube and cube in spot[0] else next(new) for cube in was.cubes), None
    return spot
