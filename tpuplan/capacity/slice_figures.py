"""The figures that are shown beside each slice of a plan."""

from collections.abc import Sequence

from tpuplan.capacity.availability.placed_slice import slice_availability
from tpuplan.fabric.chips import lost_circuits
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice, SliceState
from tpuplan.network.analysis import network_of
from tpuplan.network.ceilings import rate_ceilings
from tpuplan.results.slice_figures import PlanFigures, SliceFigures
from tpuplan.results.usage import PodUsage


def plan_figures(
    slices: Sequence[Slice], fleet: Fleet, usage: tuple[PodUsage, ...], host_availability: float
) -> PlanFigures:
    rates = {pod.name: pod.generation.link_gb_per_s for pod in fleet.pods}
    pods = {pod.name: pod for pod in usage}
    figures = {}
    for placed in slices:
        intact = network_of(placed.wiring, placed.topology, rates[placed.pod])
        now = intact.bisection.gb_per_s, intact.all_to_all.gb_per_s_per_chip
        if not placed.can_run:
            now = 0, 0
        elif placed.left_out:
            now = rate_ceilings(intact, lost_circuits(placed))
        availability = slice_availability(placed, pods[placed.pod], host_availability)
        figures[placed.name] = SliceFigures(
            *now,
            availability,
            placed.state is SliceState.DEGRADED,
            intact.bisection.gb_per_s,
            intact.all_to_all.gb_per_s_per_chip,
        )
    return PlanFigures(figures, host_availability)
