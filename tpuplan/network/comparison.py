"""One slice's network beside its other wirings, and what its own wiring costs."""

from collections.abc import Iterator, Sequence

from tpuplan.model.generation import Generation
from tpuplan.model.progress import Progress
from tpuplan.network.analysis import network_of
from tpuplan.results.network import Analysis
from tpuplan.topology.base import Topology
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.factory import standard_topology, standard_wirings
from tpuplan.topology.wiring import Wiring


def compare_wirings(
    wiring: Wiring, graph: ChipGraph, chip: Generation, notes: Sequence[str], progress: Progress
) -> Analysis:
    topology, rate = graph.topology, chip.link_gb_per_s
    others = [(wiring, topology)] * bool(graph.lost)
    others += [
        (other, standard_topology(topology.shape, other))
        for other in standard_wirings(topology.shape)
        if other is not wiring
    ]
    return Analysis(
        chip.name,
        network_of(wiring, topology, rate, graph.lost, progress),
        tuple(network_of(*other, rate) for other in others),
        (*notes, *_costs(topology, chip)),
    )


def _costs(topology: Topology, chip: Generation) -> Iterator[str]:
    if topology.is_plain or not topology.rings:
        return
    rings = zip("xyz", topology.shape, topology.rings, strict=True)
    longer = ", ".join(f"{axis} from {was} to {now}" for axis, was, now in rings if now > was)
    yield (
        f"The twist lengthens rings ({longer} chips), which slows a collective along one such axis."
    )
    if topology.needs_routing_support:
        yield "It is not a standard twist: the switches can wire it, but it needs routing support."
    elif chip.twist_offered is None:
        yield f"Twists are not documented for {chip.name}."
