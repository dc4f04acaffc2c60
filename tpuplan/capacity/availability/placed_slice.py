"""The availability of a placed slice, with the spares that its plan leaves."""

from functools import lru_cache

from tpuplan.capacity.availability.distribution import binomial
from tpuplan.model.plan import Slice
from tpuplan.model.tolerance import tolerance_of
from tpuplan.results.usage import PodUsage, Use
from tpuplan.topology.cube import CUBE_CHIPS, CUBE_HOSTS, HOST_CHIPS


def slice_availability(placed: Slice, pod: PodUsage, host: float) -> float:
    """An estimate that errs low: in any shortage of spares, this is the slice that goes without."""
    if not placed.can_run:
        return 0
    takes_degraded = tolerance_of(placed.request).runs_degraded
    spares = pod.counts[Use.FREE] + pod.counts[Use.SPARE] + takes_degraded * pod.degraded_spares
    if not placed.shape.is_whole_cubes:
        span = max(placed.shape.chips, HOST_CHIPS)
        blocks = (spares * CUBE_CHIPS + pod.free_blocks[span.bit_length() - 1]) // span
        return 1 - (1 - host**placed.shape.hosts) ** (1 + blocks)
    return _of_torus(placed.shape.cubes, pod.cubes_in_tori, spares, host**CUBE_HOSTS)


@lru_cache(maxsize=4096)
def _of_torus(own: int, in_tori: int, spares: int, up: float) -> float:
    enough_for_all = binomial(in_tori + spares, up).at_least(in_tori)
    others_are_short = 1 - binomial(in_tori - own + spares, up).at_least(in_tori - own)
    return min(1, enough_for_all + up**own * others_are_short)
