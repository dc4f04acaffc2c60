"""The figures that are shown beside each slice of a plan."""

from tpuplan.model.figures import SliceFigures
from tpuplan.model.plan import Plan
from tpuplan.network.analysis import network_of


def slice_figures(plan: Plan) -> dict[str, SliceFigures]:
    rates = {pod.name: pod.link_gb_per_s for pod in plan.pods}
    figures = {}
    for placed in plan.slices:
        network = network_of(placed.shape, placed.wiring, placed.twist, rates[placed.pod])
        figures[placed.name] = SliceFigures(
            network.bisection.gb_per_s, network.all_to_all.gb_per_s_per_chip
        )
    return figures
