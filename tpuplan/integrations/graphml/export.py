"""A slice's chip graph, in GraphML."""

from tpuplan.fabric.chips import chips_of, links_of
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Slice
from tpuplan.topology.cube import Point


def cannot_express(placed: Slice, pod: Pod) -> str | None:
    return None


def files(placed: Slice, pod: Pod) -> dict[str, str]:
    import networkx

    graph: networkx.Graph[str] = networkx.Graph(
        slice=placed.name, pod=pod.name, shape=str(placed.shape), twist=str(placed.twist)
    )
    chips = chips_of(placed, pod)
    for (x, y, z), chip in chips.items():
        # In a managed pod a host's address would be a guess at its position.
        host = {} if pod.managed and "/" in chip.host else {"host": chip.host}
        graph.add_node(_node((x, y, z)), x=x, y=y, z=z, cube=chip.cube, **host)
    for start, end, axis, switch in links_of(placed, chips):
        optics = {"kind": "optical", "switch": switch} if switch else {"kind": "electrical"}
        graph.add_edge(_node(start), _node(end), axis=axis, **optics)
    return {f"{placed.name}.graphml": "\n".join(networkx.generate_graphml(graph)) + "\n"}


def _node(point: Point) -> str:
    return ".".join(map(str, point))
