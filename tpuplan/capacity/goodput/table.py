"""Exact goodput of a fleet, and the chance that its requests can run."""

from collections.abc import Sequence
from dataclasses import replace

from tpuplan.capacity.availability.slice_counts import stock_of
from tpuplan.capacity.goodput.assumptions import assumptions_of
from tpuplan.capacity.goodput.checkpoints import job_time
from tpuplan.capacity.goodput.row import goodput_row
from tpuplan.capacity.planned_fleet import planned_fleet
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusing
from tpuplan.model.reliability import (
    DEFAULT_CONFIDENCE,
    PUBLISHED_MTBF,
    Availability,
    JobCosts,
    check_confidence,
)
from tpuplan.model.shape_names import check_fits_a_pod, shape_of_chips
from tpuplan.results.goodput import Goodput, GoodputRow
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import duration_text
from tpuplan.topology.cube import CUBE_CHIPS, HOST_CHIPS

SLICE_CHIPS = (64, 128, 256, 512, 1024, 2048, 3072, 4096, 6144)
HOST_AVAILABILITIES = (0.99, 0.995, 0.999)


def goodput(
    fleet: Fleet | None = None,
    *,
    generation: str | None = None,
    slice_chips: Sequence[int] = (),
    host_availability: Sequence[float] = (),
    link_availability: float = 1,
    switch_availability: float = 1,
    confidence: float = DEFAULT_CONFIDENCE,
    repaired: bool = False,
) -> Goodput:
    """A row for each slice size and host availability. With no fleet, one full pod."""
    with refusing():
        check_confidence(confidence)
        if not all(
            0 <= a <= 1 for a in (*host_availability, link_availability, switch_availability)
        ):
            raise BadValue("bad-value", "an availability runs from 0 to 1; write 99.5% as 0.995")
        pods = planned_fleet(fleet, generation, repaired=repaired).pods
        stocks = [stock_of(pod) for pod in pods]
        largest = max(len(pod.cubes) for pod in pods)
        for chips in slice_chips:
            check_fits_a_pod(chips, largest)
            shape_of_chips(chips)
    sizes = slice_chips or [c for c in SLICE_CHIPS if c < largest * CUBE_CHIPS or c == CUBE_CHIPS]
    parts = [
        Availability(host, link_availability, switch_availability)
        for host in sorted(set(host_availability or HOST_AVAILABILITIES))
    ]
    return Goodput(
        len(pods),
        CUBE_CHIPS * sum(stock.installed for stock in stocks),
        confidence,
        tuple(
            goodput_row(stocks, chips, each, confidence)
            for each in parts
            for chips in sorted(set(sizes))
        ),
        tuple(assumptions_of(fleet, pods, parts[0], confidence, repaired)),
    )


def with_job(result: Goodput, costs: JobCosts, host_mtbf: float | None) -> Goodput:
    """Add to each row the time of one job that has the fleet to itself."""
    mtbf = host_mtbf or PUBLISHED_MTBF["host"]

    def timed(row: GoodputRow) -> GoodputRow:
        rate = max(1, row.chips // HOST_CHIPS) / mtbf
        return replace(
            row,
            ocs_job=job_time(rate, costs, row.ocs.availability),
            static_job=job_time(rate, replace(costs, reconfigure_time=0), row.static.availability),
        )

    source = "" if host_mtbf else " (the published 0.08% a day)"
    assumption = (
        f"A job is interrupted only by its hosts, each once in {duration_text(mtbf)}{source}. "
        "It has "
        f"the fleet to itself. A checkpoint takes {duration_text(costs.checkpoint_time)}, "
        "a restart "
        f"{duration_text(costs.restart_time)} and rewiring "
        f"{duration_text(costs.reconfigure_time)}. "
        "Its shares are estimates."
    )
    return replace(
        result,
        rows=tuple(map(timed, result.rows)),
        costs=costs,
        assumptions=(*result.assumptions, assumption),
    )
