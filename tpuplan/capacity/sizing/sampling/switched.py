"""Whether a demand fits random states of pods with switches, where only counts matter."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tpuplan.capacity.sizing.demand import Demand
from tpuplan.capacity.sizing.sampling.faults import (
    DEGRADED,
    Faults,
    cubes_to_split,
    drawn,
    faults_of,
    stream,
    uniform,
)
from tpuplan.capacity.sizing.sampling.judging import SampleBatch
from tpuplan.capacity.sizing.sampling.pod_packing import packs
from tpuplan.model.reliability import Availability
from tpuplan.network.compiled import Array, compiled


def switched_trial(
    demand: Demand, cubes_per_pod: Sequence[int], parts: Availability
) -> SampleBatch:
    counts: Counter[tuple[int, bool]] = Counter()
    for alike in demand.tori:
        counts[alike.cubes, alike.is_strict] += alike.slices
    tori = np.array([(*kind, count) for kind, count in counts.items()], np.int64).reshape(-1, 3)
    faults, meshes = faults_of(cubes_per_pod, parts), np.array(demand.meshes_from)
    return lambda seed, first, last: _fits(faults, tori, meshes, np.uint64(seed), first, last)


@compiled
def _fits(
    faults: Faults, tori: Array, meshes: Array, seed: np.uint64, first: int, last: int
) -> tuple[int, int]:
    pods, levels = len(faults.cubes), len(meshes)
    rooms, short = np.zeros((2, pods), np.int64), np.zeros(levels, np.int64)
    in_tori = successes = work = 0
    for kind in range(len(tori)):
        in_tori += tori[kind, 0] * tori[kind, 2]
    for sample in range(first, last):
        state, whole = stream(seed, sample), 0
        for level in range(levels):
            short[level] = meshes[level]
        is_short = meshes[0] > 0
        for pod in range(pods):
            here = stream(state, pod)
            bad, degraded = drawn(faults.bad_cubes[pod], uniform(here, 0)), 0
            if is_short or faults.kinds[DEGRADED]:
                for cube in range(bad):
                    kind = drawn(faults.kinds, uniform(here, 2 + cube))
                    degraded += kind == DEGRADED
                    for level in range(levels):
                        short[level] -= faults.blocks[kind, level]
                is_short = cubes_to_split(short) > 0
                work += 10 * bad
            healthy, switches = faults.cubes[pod] - bad, uniform(here, 1)
            whole += healthy + degraded
            rooms[0, pod] = (healthy + degraded) * (switches < faults.switches[1])
            rooms[1, pod] = healthy * (switches < faults.switches[0])
        work += 30 * pods
        # Sub-cube slices take any whole cube that the tori leave, in any pod.
        if whole >= in_tori + cubes_to_split(short):
            is_packed, steps = packs(tori, rooms, stream(state, -2))
            successes += is_packed
            work += steps
    return successes, work
