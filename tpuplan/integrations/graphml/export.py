"""A slice's chip graph, in GraphML."""

from tpuplan.fabric.chips import Chip, chips_of, graph_of
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Slice
from tpuplan.topology.cube import AXES


def cannot_express(placed: Slice, pod: Pod) -> str | None:
    return None


def files(placed: Slice, pod: Pod) -> dict[str, str]:
    import networkx

    topology, links, chips = placed.topology, graph_of(placed), chips_of(placed, pod)
    graph: networkx.Graph[str] = networkx.Graph(
        slice=placed.name, pod=pod.name, shape=str(placed.shape)
    )
    graph.graph[topology.offsets_key] = str(topology.offsets)
    for chip in chips:
        # In a managed pod a host's address would be a guess at its position.
        host = {} if placed.partition or (pod.managed and "/" in chip.host) else {"host": chip.host}
        point = dict(zip(AXES, chip.point or (), strict=False))
        graph.add_node(_node(chip), **point, cube=chip.cube, **host)
    for start, axis in zip(*links.present.T.nonzero(), strict=True):
        switch, end = links.switch_of(start, axis), chips[links.ahead[axis, start]]
        optics = {"kind": "optical", "switch": switch} if switch else {"kind": "electrical"}
        graph.add_edge(_node(chips[start]), _node(end), axis=AXES[axis], **optics)
    return {f"{placed.name}.graphml": "\n".join(networkx.generate_graphml(graph)) + "\n"}


def _node(chip: Chip) -> str:
    return (
        ".".join(map(str, chip.point))
        if chip.point
        else "{}/{}.{}.{}".format(chip.cube, *chip.inside)
    )
