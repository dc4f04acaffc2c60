"""A number of cubes that no layout can go below."""

from tpuplan.capacity.availability.distribution import binomial, fewest
from tpuplan.capacity.availability.slice_counts import cube_chance
from tpuplan.capacity.sizing.demand import Demand
from tpuplan.model import limits
from tpuplan.model.reliability import Availability
from tpuplan.topology.cube import CUBE_CHIPS, HOST_CHIPS


def lower_bound(demand: Demand, parts: Availability, confidence: float) -> int:
    """Each condition is one that any fleet must meet, even as one endless pod that never fails."""

    def cubes_for(wanted: int, per_cube: int, up: float) -> int:
        least = -(-wanted // per_cube)
        found = fewest(
            lambda n: binomial(n * per_cube, up).surely(confidence) >= wanted, least, limits.CUBES
        )
        return max(least, limits.CUBES) if found is None else found

    strict = sum(alike.cubes * alike.slices for alike in demand.tori if alike.is_strict)
    bounds = [
        cubes_for(demand.cubes_in_tori, 1, cube_chance((0, 0), parts, resilient=True)),
        cubes_for(strict, 1, cube_chance((0, 0), parts, resilient=False)),
    ]
    for level, chips in enumerate(demand.meshes_from):
        if demand.meshes[level]:
            span = max(1 << level, HOST_CHIPS)
            blocks = -(-(demand.cubes_in_tori * CUBE_CHIPS + chips) // span)
            bounds.append(cubes_for(blocks, CUBE_CHIPS // span, parts.host ** (span // HOST_CHIPS)))
    return max(bounds)
