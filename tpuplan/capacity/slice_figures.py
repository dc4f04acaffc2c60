"""The figures that are shown beside each slice of a plan."""

from collections.abc import Sequence

from tpuplan.capacity.availability.placed_slice import slice_availability
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice
from tpuplan.network.analysis import network_of
from tpuplan.results.slice_figures import PlanFigures, SliceFigures
from tpuplan.results.usage import PodUsage


def plan_figures(
    slices: Sequence[Slice], fleet: Fleet, usage: tuple[PodUsage, ...], host_availability: float
) -> PlanFigures:
    rates = {pod.name: pod.generation.link_gb_per_s for pod in fleet.pods}
    pods = {pod.name: pod for pod in usage}
    figures = {}
    for placed in slices:
        network = network_of(placed.wiring, placed.topology, rates[placed.pod])
        figures[placed.name] = SliceFigures(
            network.bisection.gb_per_s,
            network.all_to_all.gb_per_s_per_chip,
            slice_availability(placed, pods[placed.pod], host_availability),
        )
    return PlanFigures(figures, host_availability)
