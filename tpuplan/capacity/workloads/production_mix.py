"""The slices of one production day, in percent (Jouppi et al., arXiv 2304.01433, Table 2)."""

from collections.abc import Iterator
from itertools import accumulate
from random import Random

from tpuplan.model.request import Request, wiring_of
from tpuplan.model.shape_names import parse_shape

# The published rows sum to 97.5; draws are in proportion to them.
# fmt: off
PRODUCTION_MIX = {
    "1x1x1": 2.1, "1x2x1": 0.4, "2x2x1": 6.7, "2x2x2": 4.7, "2x2x4": 6.4, "2x4x4": 8.9,
    "4x4x4": 13.9, "4x4x8_T": 16.0, "4x4x8": 1.5, "4x4x12": 0.7, "4x8x8_T": 9.2, "4x8x8": 1.5,
    "4x4x16": 1.0, "4x8x12": 0.1, "8x8x8": 9.6, "4x8x16": 1.7, "4x4x32": 0.6, "8x8x12": 0.7,
    "8x8x16_T": 1.8, "8x8x16": 1.4, "4x16x16": 0.3, "4x4x64": 0.1, "4x8x32": 0.1, "8x12x16": 0.1,
    "4x4x96": 0.1, "8x8x24": 0.1, "8x16x16_T": 1.4, "8x16x16": 0.3, "12x16x16": 5.7,
    "4x4x192": 0.4,
}
# fmt: on


def mix_requests() -> dict[Request, float]:
    """A nameless request for each row, with its weight."""
    shapes = {parse_shape(text): weight for text, weight in PRODUCTION_MIX.items()}
    return {Request("", w.shape, wiring_of(w, None)): weight for w, weight in shapes.items()}


def draw(mix: dict[Request, float], random: Random) -> Iterator[Request]:
    """Endless random requests, in proportion to their weights."""
    requests, totals = list(mix), list(accumulate(mix.values()))
    while True:
        yield random.choices(requests, cum_weights=totals)[0]
