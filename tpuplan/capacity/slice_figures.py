"""The figures that are shown beside each slice of a plan."""

from collections.abc import Iterator, Sequence
from functools import cache

from tpuplan.capacity.availability.slice_counts import Stock, chance_of_one, stock_of
from tpuplan.capacity.goodput.job import job_on
from tpuplan.fabric.chips import lost_circuits
from tpuplan.model.fleet import Fleet
from tpuplan.model.measured_rates import expected_rate
from tpuplan.model.plan import Slice, SliceState
from tpuplan.model.reliability import Reliability
from tpuplan.model.request import Request
from tpuplan.network.analysis import network_of
from tpuplan.network.ceilings import rate_ceilings
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.results.slice_figures import PlanFigures, SliceFigures


def plan_figures(slices: Sequence[Slice], fleet: Fleet, assumed: Reliability | None) -> PlanFigures:
    reliability = assumed or fleet.reliability
    rates = {pod.name: pod.generation.link_gb_per_s for pod in fleet.pods}
    stock = cache(lambda place: stock_of(fleet.pods[place]))
    known: dict[object, tuple[float, float, float]] = {}

    def stocks(request: Request) -> Iterator[Stock]:
        pods = enumerate(fleet.pods)
        return (stock(place) for place, pod in pods if not standing_exclusion(request, pod))

    def prospects(request: Request) -> tuple[float, float, float]:
        """As `goodput` gives them, on the pods that it may use."""
        chips, resilient = request.shape.chips, request.resilient
        where = request.pods, request.generation, request.zone, request.reservation
        if (key := (request.shape, request.wiring, resilient, where)) not in known:
            job = job_on(stocks(request), chips, reliability, resilient=resilient)
            up = chance_of_one(stocks(request), chips, reliability.availability, resilient)
            known[key] = up, job.interruptions_per_day, job.useful
        return known[key]

    figures = {}
    for placed in slices:
        intact = network_of(placed.wiring, placed.topology, rates[placed.pod])
        now = intact.bisection.gb_per_s, intact.all_to_all.gb_per_s_per_chip
        if not placed.can_run:
            now = 0, 0
        elif placed.left_out:
            now = rate_ceilings(intact, lost_circuits(placed))
        outlook = prospects(placed.request) if placed.can_run else (0.0, 0.0, 0.0)
        figures[placed.name] = SliceFigures(
            *now,
            *outlook,
            placed.state is SliceState.DEGRADED,
            intact.bisection.gb_per_s,
            intact.all_to_all.gb_per_s_per_chip,
            *expected_rate(now[1]),
        )
    return PlanFigures(figures, reliability)
