"""The smallest change that gets a damaged slice running: spares in place, or else a whole move."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from tpuplan.model.plan import Slice
from tpuplan.placement.inventory.free_counts import Need, need_of
from tpuplan.placement.inventory.occupancy import Occupancy, first_fit
from tpuplan.topology.cube import CUBE_CHIPS


def drop_cubes(occupancy: Occupancy, name: str, lost: Collection[str]) -> None:
    placed = occupancy.slices[name]
    cubes = tuple(None if cube in lost else cube for cube in placed.cubes)
    occupancy.update(replace(placed, cubes=cubes, origin=None))


def graft(placed: Slice, spares: Sequence[str], leaving: Collection[str] = ()) -> Slice:
    """The slice with a spare at the grid position of each lost or leaving cube."""
    supply = iter(spares)
    cubes = tuple(next(supply) if c is None or c in leaving else c for c in placed.cubes)
    return replace(placed, cubes=cubes)


def repair_in_place(
    occupancy: Occupancy, name: str, leaving: Collection[str] = (), *, healthy_only: bool = False
) -> bool:
    """Replace every lost and leaving cube from the slice's own pod, or none of them."""
    placed = occupancy.slices[name]
    need = need_of(placed.request)
    if need.cubes:
        count = sum(cube is None or cube in leaving for cube in placed.cubes)
        need = Need(count * CUBE_CHIPS, need.resilient and not healthy_only)
    spot = occupancy.spaces[placed.pod].find(need, spares=True)
    if spot:
        occupancy.update(replace(graft(placed, spot[0], leaving), origin=spot[1]))
    return spot is not None


def move_whole(occupancy: Occupancy, name: str, *, healthy_only: bool = False) -> bool:
    """Move a slice to another pod: one where it is not degraded, and of its generation, if any."""
    placed = occupancy.slices[name]
    home = occupancy.spaces[placed.pod]
    others = sorted(
        (space for space in occupancy.spaces.values() if space is not home),
        key=lambda s: (s.pod.generation.name != home.pod.generation.name, len(s.healthy)),
    )
    terms = occupancy.terms_to_move(placed)
    found = first_fit(replace(terms, resilient=False), others, spares=True)
    if not found and terms.resilient and not healthy_only:
        found = first_fit(terms, others, spares=True)
    if found:
        pod, (cubes, origin) = found
        occupancy.update(replace(placed, pod=pod, cubes=cubes, origin=origin))
    return found is not None
