"""The smallest change that gets a damaged slice running: spares in place, or else a whole move."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import groupby

from tpuplan.model.plan import LostCube, Slice
from tpuplan.model.request import Request
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.inventory.free_counts import Need, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes, Spot
from tpuplan.placement.inventory.occupancy import Occupancy, first_fit
from tpuplan.text.words import listed
from tpuplan.topology.cube import CUBE_CHIPS

PLACE_WORDS = "moved to pod", "now on"


def repair_what_fits(occupancy: Occupancy, requests: Sequence[Request]) -> Occupancy:
    """In order, and in free room alone. It may change the occupancy, and gives the one to go on
    with. After each whole move the first try again, as that frees cubes."""
    while True:
        for _, group in groupby(requests, lambda request: request.priority):
            equals = [request for request in group if occupancy.broken(request)]
            for request in equals:
                occupancy = _repaired(occupancy, request, may_move=False) or occupancy
            moves = (_repaired(occupancy, request, may_move=True) for request in equals)
            if moved := next(filter(None, moves), None):
                occupancy = moved
                break
        else:
            return occupancy


def _repaired(occupancy: Occupancy, request: Request, *, may_move: bool) -> Occupancy | None:
    """None unless enough of it is repaired for it to run."""
    least, count = max(1, fewest_to_repair(occupancy, request)), 0
    trial = occupancy.copy() if least > 1 else occupancy
    for placed in occupancy.broken(request):
        with trial.repairing(placed.name):
            is_done = runs_in_its_pod(trial, placed) and repair_in_place(trial, placed.name)
        count += is_done or (may_move and move_whole(trial, placed.name))
    return trial if count >= least else None


def fewest_to_repair(occupancy: Occupancy, request: Request) -> int:
    """How many of its broken members a gang needs before it can run at all."""
    members, broken = occupancy.members(request), len(occupancy.broken(request))
    return min(broken, max(0, members[0].request.least - len(members) + broken)) if broken else 0


def runs_in_its_pod(occupancy: Occupancy, placed: Slice) -> bool:
    is_switch_down = occupancy.spaces[placed.pod].switches_down > 0
    return not is_switch_down or tolerance_of(placed.request).runs_degraded


def drop_cubes(occupancy: Occupancy, name: str, gone: Collection[str]) -> None:
    occupancy.update(without_cubes(occupancy.slices[name], gone))


def without_cubes(placed: Slice, gone: Collection[str]) -> Slice:
    cubes = tuple(None if cube in gone else cube for cube in placed.cubes)
    lost = [LostCube(at, c, placed.origin) for at, c in enumerate(placed.cubes) if c and c in gone]
    return replace(placed, cubes=cubes, origin=None, lost=tuple(sorted((*placed.lost, *lost))))


def moved_to(placed: Slice, pod: str, spot: Spot) -> Slice:
    return replace(placed, pod=pod, cubes=spot[0], origin=spot[1], lost=())


def graft(placed: Slice, spares: Sequence[str], leaving: Collection[str] = ()) -> Slice:
    """The slice with a spare for each lost or leaving cube. Its own go back where they were."""
    back = {lost.place: lost.cube for lost in placed.lost if lost.cube in spares}
    supply = (cube for cube in spares if cube not in back.values())
    cubes = tuple(
        back.get(place) or next(supply) if cube is None or cube in leaving else cube
        for place, cube in enumerate(placed.cubes)
    )
    return replace(placed, cubes=cubes, lost=())


def regainable(space: FreeCubes, placed: Slice) -> list[str]:
    """The cubes that a broken slice lost, where it could now have the same chips again."""
    if not placed.shape.is_whole_cubes:
        return [
            cube
            for _, cube, origin in placed.lost
            if space.is_open(cube)
            and not replace(placed, origin=origin).mask & ~space.free_chips(cube)
        ]
    is_short = len(space.healthy) < placed.cubes.count(None)
    degraded = space.degraded if is_short and need_of(placed.request).resilient else ()
    return [cube for _, cube, _ in placed.lost if cube in space.healthy or cube in degraded]


def repair_in_place(
    occupancy: Occupancy,
    name: str,
    leaving: Collection[str] = (),
    *,
    healthy_only: bool = False,
    spares: bool = True,
) -> bool:
    """Replace every lost and leaving cube from the slice's own pod, or none of them."""
    placed = occupancy.slices[name]
    space, need = occupancy.spaces[placed.pod], need_of(placed.request)
    own = regainable(space, placed)
    if need.cubes:
        count = sum(cube is None or cube in leaving for cube in placed.cubes)
        need = Need(count * CUBE_CHIPS, need.resilient and not healthy_only)
        spot = space.find_with(own, need, spares=spares)
    else:
        spot = ((own[0],), placed.lost[0].origin) if own else space.find(need, spares=spares)
    if spot:
        occupancy.update(replace(graft(placed, spot[0], leaving), origin=spot[1]))
    return spot is not None


def move_whole(
    occupancy: Occupancy, name: str, *, healthy_only: bool = False, spares: bool = True
) -> bool:
    """Move a slice to another pod: one where it is not degraded, and of its generation, if any."""
    placed = occupancy.slices[name]
    home = occupancy.spaces[placed.pod]
    others = sorted(
        (space for space in occupancy.spaces.values() if space is not home),
        key=lambda s: (s.pod.generation.name != home.pod.generation.name, len(s.healthy)),
    )
    terms = occupancy.terms_to_move(placed)
    found = first_fit(replace(terms, resilient=False), others, spares=spares)
    if not found and terms.resilient and not healthy_only:
        found = first_fit(terms, others, spares=spares)
    if found:
        occupancy.update(moved_to(placed, *found))
    return found is not None


def new_place(now: Occupancy, was: Slice) -> str:
    placed = now.slices[was.name]
    if placed.pod != was.pod:
        return f"{PLACE_WORDS[0]} {placed.pod}"
    new = [cube for cube in placed.held if cube not in was.cubes]
    return f"{PLACE_WORDS[1]} {listed(new or placed.held, 4)}"
