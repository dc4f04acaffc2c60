"""A demand in a later year."""

from collections.abc import Mapping

from tpuplan.model import limits
from tpuplan.model.problem import refusal
from tpuplan.model.request import Request
from tpuplan.topology.cube import CUBE_CHIPS


def grown(slices: Mapping[Request, int], growth: float, years: int) -> dict[Request, int]:
    """Its chips grow by the factor, to within its smallest slice, and its mix stays near."""
    # Years are taken in order, so the limit is met long before the power can overflow.
    exact = {request: round(count * growth**years, 9) for request, count in slices.items()}
    counts = {request: max(1, int(count)) for request, count in exact.items()}
    left = sum((exact[r] - count) * r.shape.chips for r, count in counts.items())
    by_size = sorted(
        counts, key=lambda request: (-request.shape.chips, counts[request] - exact[request])
    )
    for request in by_size:
        if counts[request] < exact[request] and request.shape.chips <= left + 1e-6:
            counts[request] += 1
            left -= request.shape.chips
    for request in by_size:
        more, left = divmod(max(0, round(left, 6)), request.shape.chips)
        counts[request] += int(more) + (left > 0 and request is by_size[-1])
    if sum(r.shape.chips * count for r, count in counts.items()) > limits.CUBES * CUBE_CHIPS:
        mend = "lower --growth or --years" if years else "ask for fewer slices"
        message = f"year {years + 1} is over the limit of {limits.CUBES:,} cubes; {mend}"
        raise refusal("limit", message)
    return counts
