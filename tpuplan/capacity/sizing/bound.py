"""Bounds from counting: the cubes that no layout can go below, and one pod's least chance."""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from tpuplan.capacity.availability.distribution import Distribution, binomial, fewest
from tpuplan.capacity.availability.slice_counts import cube_chance, new_pod, pod_chance
from tpuplan.capacity.sizing.demand import Demand
from tpuplan.model import limits
from tpuplan.model.reliability import Availability
from tpuplan.topology.cube import CUBE_CHIPS, HOST_CHIPS


class _Requirement(NamedTuple):
    """So many cubes, or blocks of a cube, must be up. In one pod, all of these are also enough."""

    wanted: int
    per_cube: int
    up: float
    cube_up: float = 1  # of the blocks' whole cube

    def among(self, cubes: int) -> Distribution:
        if self.cube_up == 1:
            return binomial(cubes * self.per_cube, self.up)
        return binomial(self.per_cube, self.up).only_with(self.cube_up).repeated(cubes)


def _conditions(demand: Demand, parts: Availability) -> Iterator[_Requirement]:
    strict = sum(alike.cubes * alike.slices for alike in demand.tori if alike.is_strict)
    yield _Requirement(demand.cubes_in_tori, 1, cube_chance((0, 0), parts, resilient=True))
    yield _Requirement(strict, 1, cube_chance((0, 0), parts, resilient=False))
    for level, chips in enumerate(demand.meshes_from):
        if demand.meshes[level]:
            span = max(1 << level, HOST_CHIPS)
            blocks = -(-(demand.cubes_in_tori * CUBE_CHIPS + chips) // span)
            up = parts.host ** (span // HOST_CHIPS)
            yield _Requirement(blocks, CUBE_CHIPS // span, up, parts.cube)


def lower_bound(demand: Demand, parts: Availability, confidence: float) -> int:
    """Any fleet must meet each condition, even as one endless pod whose switches never fail."""

    def cubes_for(need: _Requirement) -> int:
        least = -(-need.wanted // need.per_cube)
        found = fewest(
            lambda n: need.among(n).surely(confidence) >= need.wanted, least, limits.CUBES
        )
        return max(least, limits.CUBES) if found is None else found

    return max(map(cubes_for, _conditions(demand, parts)))


def least_chance_in_one_pod(demand: Demand, parts: Availability, cubes: int) -> float:
    """Parts that are up help every condition, so by Harris's inequality the product errs low."""
    switches = pod_chance(new_pod(0, 0), parts, demand.is_resilient) if demand.tori else 1
    needs = _conditions(demand, parts)
    return switches * prod(need.among(cubes).at_least(need.wanted) for need in needs)
