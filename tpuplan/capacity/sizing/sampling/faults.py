"""What may be wrong with a pod, as tables to draw from."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tpuplan.capacity.availability.distribution import binomial
from tpuplan.capacity.availability.slice_counts import cube_chance, new_pod, pod_chance
from tpuplan.model.reliability import Availability
from tpuplan.network.compiled import Array, compiled
from tpuplan.topology.cube import CUBE_CHIPS, CUBE_HOSTS, HOST_CHIPS, LEVELS

DEGRADED = 0  # the kind of bad cube that a resilient torus still takes


class Faults(NamedTuple):
    """Every chance here is cumulative."""

    cubes: Array  # in each pod
    bad_cubes: Array  # for each pod, the chance of each number of cubes that are not healthy
    kinds: Array  # the chance of each kind of bad cube
    blocks: Array  # for each kind and level, the chips left to sub-cube slices
    switches: Array  # that a pod's switches allow a strict torus, and a resilient one


def faults_of(cubes_per_pod: Sequence[int], parts: Availability) -> Faults:
    healthy = cube_chance((0, 0), parts, resilient=False)
    usable = cube_chance((0, 0), parts, resilient=True)
    blocks, patterns = _dead_host_patterns()
    dead = CUBE_HOSTS - blocks[:, 0] // HOST_CHIPS
    chances = patterns * (1 - parts.host) ** dead * parts.host ** (CUBE_HOSTS - dead)
    chances *= parts.cube
    chances[-1] += 1 - parts.cube  # as if all its hosts were dead
    chances[0] = max(0, chances[0] - usable)  # no dead host, but too many bad links
    kinds = np.cumsum([usable - healthy, *chances])
    bad_cubes = np.zeros((len(cubes_per_pod), max(cubes_per_pod) + 1))
    for pod, cubes in enumerate(cubes_per_pod):
        count = binomial(cubes, 1 - healthy)
        bad_cubes[pod, count.values] = count.chances
    bad_cubes = bad_cubes.cumsum(axis=1)
    return Faults(
        np.array(cubes_per_pod),
        bad_cubes / bad_cubes[:, -1:],
        kinds / kinds[-1] if kinds[-1] else kinds + 1,
        np.vstack([np.zeros_like(blocks[0]), blocks]),
        np.array([pod_chance(new_pod(0, 0), parts, lenient) for lenient in (False, True)], float),
    )


@lru_cache(maxsize=1)
def _dead_host_patterns() -> tuple[Array, Array]:
    """The distinct sets of blocks that dead hosts leave, most first, and the ways to get each."""
    is_up = np.arange(1 << CUBE_HOSTS)[:, None] >> np.arange(CUBE_HOSTS) & 1
    spans = [max(1, (1 << level) // HOST_CHIPS) for level in LEVELS]
    chips = [
        is_up.reshape(len(is_up), -1, span).all(axis=2).sum(axis=1) * span * HOST_CHIPS
        for span in spans
    ]
    keys = np.ravel_multi_index(tuple(chips), (CUBE_CHIPS + 1,) * len(chips))
    _, firsts, patterns = np.unique(-keys, return_index=True, return_counts=True)
    return np.stack(chips, axis=1)[firsts], patterns


@compiled
def stream(parent: np.uint64, child: int) -> np.uint64:
    """Random bits that depend on their address alone, so every layout meets the same faults."""
    word = parent + np.uint64(child + 1) * np.uint64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@compiled
def uniform(parent: np.uint64, child: int) -> float:
    return float(np.int64(stream(parent, child) >> np.uint64(11))) * 2.0**-53


@compiled
def drawn(cumulative: Array, share: float) -> int:
    index = 0
    while cumulative[index] <= share:
        index += 1
    return index


@compiled
def cubes_to_split(short: Array) -> int:
    """The whole cubes that sub-cube slices take, when so many chips of each level are short."""
    most = 0
    for chips in short:
        most = max(most, chips)
    return (most + CUBE_CHIPS - 1) // CUBE_CHIPS
