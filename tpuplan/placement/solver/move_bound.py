"""A quick bound that spares the solver the repairs for which no moves can make room."""

from collections import defaultdict
from itertools import accumulate

from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.solver.instance import DisruptionBudget


def cubes_moves_can_free(occupancy: Occupancy, budget: DisruptionBudget) -> int:
    """A torus that moves takes as many cubes as it frees, so only an emptied cube is a gain."""
    tenants = defaultdict(list)
    for placed in budget.movable:
        if not placed.shape.is_whole_cubes:
            tenants[placed.pod, placed.held[0]].append(placed.mask)
    costs = sorted(
        len(masks)
        for (pod, cube), masks in tenants.items()
        if not occupancy.spaces[pod].dead[cube] and occupancy.spaces[pod].taken[cube] == sum(masks)
    )
    free = sum(len(space.healthy) + len(space.degraded) for space in occupancy.spaces.values())
    return free + sum(moves <= budget.moves for moves in accumulate(costs))
