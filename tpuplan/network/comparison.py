"""One slice's network beside its other wirings, and what its own wiring costs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tpuplan.model.generation import Generation
from tpuplan.model.progress import Progress
from tpuplan.network.analysis import network_of
from tpuplan.network.any_wiring import any_wiring_lower_bound
from tpuplan.results.network import AllToAll, Analysis, Network, Routed
from tpuplan.results.routes import DEFAULT_VCS
from tpuplan.topology.base import Topology
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.factory import standard_topology, standard_wirings
from tpuplan.topology.wiring import Wiring


def compare_wirings(
    wiring: Wiring,
    graph: ChipGraph,
    chip: Generation,
    notes: Sequence[str],
    progress: Progress,
    vcs: int | None = None,
) -> Analysis:
    """With `vcs`, it is routed too. A wiring with no axes always is, as it has no other use."""
    topology, rate = graph.topology, chip.link_gb_per_s
    others = [(wiring, topology)] * bool(graph.lost)
    others += [
        (other, standard_topology(topology.shape, other))
        for other in standard_wirings(topology.shape)
        if other is not wiring
    ]
    network, shape = network_of(wiring, topology, rate, graph.lost, progress), topology.shape
    if vcs is None and not topology.has_axes:
        vcs = DEFAULT_VCS
    routed = None if vcs is None else _routed(network, graph, vcs, progress)
    if routed and routed.link_load < network.all_to_all.link_load:  # a routing that exists
        ideal = AllToAll(routed.link_load, network.all_to_all.lower_bound, routed.gb_per_s_per_chip)
        network = replace(network, all_to_all=ideal)
    return Analysis(
        chip.name,
        network,
        tuple(network_of(*other, rate) for other in others),
        (*notes, *_costs(topology, chip)),
        routed,
        any_wiring_lower_bound(shape.cubes) if shape.is_whole_cubes else None,
    )


def _routed(network: Network, graph: ChipGraph, vcs: int, progress: Progress) -> Routed:
    from tpuplan.network.routing.tables import tables_of

    tables = tables_of(graph, network.all_to_all, vcs, progress)
    rate = network.link_gb_per_s * (graph.chips - 1) / tables.link_load
    return Routed(tables.link_load, vcs, tables.mean_hops, rate)


def _costs(topology: Topology, chip: Generation) -> Iterator[str]:
    if not topology.has_axes:
        yield "It has no axes, so a program cannot map a mesh axis to a ring."
        yield (
            "The all-reduce and all-gather rates are upper bounds. They assume rings or trees, "
            "found in the graph, that keep every link of every chip busy; tpuplan finds none."
        )
        yield "It needs hardware that loads `export routes`, which no TPU does today."
        yield "It suits all-to-all work, such as embeddings and mixtures of experts."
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
