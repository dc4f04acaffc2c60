"""Upper bounds on the rates of a slice with links missing, quick enough for every plan."""

from functools import lru_cache

from tpuplan.network.cuts import best_cut
from tpuplan.network.torus.loads import link_load
from tpuplan.results.network import Network
from tpuplan.topology.chip_graph import ChipGraph, LostCircuit
from tpuplan.topology.cube import switch_axis
from tpuplan.topology.torus import Torus


def rate_ceilings(intact: Network, lost: frozenset[LostCircuit]) -> tuple[float, float]:
    """The most that the bisection and the all-to-all rate a chip can be, in GB/s."""
    links, share_left = _cut_and_share(ChipGraph(intact.topology, lost))
    links, chips, rate = (
        min(links, intact.bisection.links),
        intact.shape.chips,
        intact.link_gb_per_s,
    )
    # Losing links shortens no path, so the same priced traffic falls on less capacity.
    load = max(intact.all_to_all.lower_bound / share_left, (chips // 2) ** 2 / links)
    return links * rate, rate * (chips - 1) / load


@lru_cache(maxsize=256)
def _cut_and_share(graph: ChipGraph) -> tuple[int, float]:
    """The share is of the prices that prove the intact load; 1 where those are not known."""
    topology, share = graph.topology, 1.0
    if isinstance(topology, Torus):
        weights = link_load(topology)[1]
        gone = sum(weights[switch_axis(switch)] for _, switch in graph.lost)
        share -= gone / (graph.chips * sum(weights))
    return best_cut(ChipGraph(topology, graph.lost))[0], share
