"""Which nodes make up each cube, and which pod each cube is in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from tpuplan.integrations.gke.nodes import Node
from tpuplan.model.fleet import Fleet
from tpuplan.text.names import fold
from tpuplan.topology.cube import CUBE_HOSTS


def commonest(values: Iterable[str | None]) -> str | None:
    counts = Counter(filter(None, values))
    return min(counts, key=lambda value: (-counts[value], value), default=None)


def without_stale(nodes: Sequence[Node]) -> list[Node]:
    """A node that has been replaced may linger beside its successor, and is then not ready."""
    if len(nodes) <= CUBE_HOSTS and len({node.ids[-1] for node in nodes}) in (1, len(nodes)):
        return list(nodes)
    hosts = Counter(node.ids[-1] for node in nodes)
    kept = sorted(nodes, key=lambda node: (node.is_ready, node.created, node.name))
    for node in [node for node in kept if not node.is_ready]:
        if hosts[node.ids[-1]] > (1 if node.ids[-1] else CUBE_HOSTS):
            hosts[node.ids[-1]] -= 1
            kept.remove(node)
    return kept


def pod_names(fleet: Fleet, cubes: Iterable[Sequence[Node]]) -> dict[tuple[str, str], str]:
    """By folded block and cube. GKE refuses a Slice of two reservations, so a block's new cubes
    of another one than its own make a pod of their own."""
    blocks = defaultdict(list)
    for nodes in cubes:
        blocks[fold(nodes[0].pod)].append((nodes[0], commonest(n.reservation for n in nodes)))
    found = {}
    for key, its in blocks.items():
        pod = fleet.pod(key)
        known = {node.cube: name for node, name in its if pod and pod.cube(node.cube)}
        own = commonest(known.values()) if known else commonest(name for _, name in its)
        for node, name in its:
            is_apart = own and name not in (None, own) and node.cube not in known
            found[key, fold(node.cube)] = f"{node.pod}.{name}" if is_apart else node.pod
    return found
