"""Exact goodput of a fleet."""

from collections.abc import Sequence

from tpuplan.capacity.availability.slice_counts import stock_of
from tpuplan.capacity.goodput.assumptions import assumptions_of
from tpuplan.capacity.goodput.row import goodput_row
from tpuplan.capacity.planned_fleet import planned_fleet
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusing
from tpuplan.model.reliability import (
    Reliability,
    check_confidence,
)
from tpuplan.model.shape_names import check_fits_a_pod, shape_of_chips
from tpuplan.results.goodput import Goodput
from tpuplan.topology.cube import CUBE_CHIPS

SLICE_CHIPS = (64, 128, 256, 512, 1024, 2048, 3072, 4096, 6144)


def goodput_table(
    fleet: Fleet | None,
    generation: str | None,
    slice_chips: Sequence[int],
    cases: Sequence[Reliability],
    confidence: float,
    *,
    repaired: bool,
) -> Goodput:
    """A row for each slice size and case. With no fleet, one full pod."""
    with refusing():
        check_confidence(confidence)
        pods = planned_fleet(fleet, generation, repaired=repaired).pods
        stocks = [stock_of(pod) for pod in pods]
        largest = max(len(pod.cubes) for pod in pods)
        for chips in slice_chips:
            check_fits_a_pod(chips, largest)
            shape_of_chips(chips)
    sizes = slice_chips or [c for c in SLICE_CHIPS if c < largest * CUBE_CHIPS or c == CUBE_CHIPS]
    return Goodput(
        len(pods),
        CUBE_CHIPS * sum(stock.installed for stock in stocks),
        confidence,
        tuple(
            goodput_row(stocks, chips, case, confidence)
            for case in cases
            for chips in sorted(set(sizes))
        ),
        tuple(assumptions_of(fleet, pods, cases, confidence, repaired)),
        cases[0],
    )
