"""Gangs, placed by the packing that `allocate` starts from."""

from copy import copy

from tpuplan.capacity.simulation.job import JobKind, JobPlaces, Place
from tpuplan.capacity.simulation.trial import Spaces
from tpuplan.model.plan import Slice
from tpuplan.placement.inventory.occupancy import Occupancy


def place_of(placed: Slice) -> Place:
    return Place(placed.pod, tuple(placed.held), placed.origin, placed.mask)


def gang_fits(kind: JobKind, spaces: Spaces) -> bool:
    """Whether the pods of one generation and zone have room for every member."""
    return any(
        kind.count
        <= sum(
            spaces[pod].room().capacity(kind.need)
            for pod in pods
            if pod in spaces and kind.tolerance.takes_pod(spaces[pod].switches_down)
        )
        for pods in kind.domains
    )


def gang_places(kind: JobKind, spaces: Spaces, empty: Occupancy) -> JobPlaces:
    """`empty` is the fleet's occupancy, with no slice on record."""
    if not gang_fits(kind, spaces):
        return ()
    # Most runs have no gang, and need not load the solver.
    from tpuplan.placement.policy import DisruptionBudget
    from tpuplan.placement.solver.assignment import carry_out
    from tpuplan.placement.solver.heuristics import best_heuristic
    from tpuplan.placement.solver.instance import Instance

    occupancy = copy(empty)
    occupancy.spaces = dict(spaces)
    carry_out(best_heuristic(Instance(occupancy, [kind.request], DisruptionBudget())), occupancy)
    return tuple(place_of(occupancy.remove(name)) for name in list(occupancy.slices))
