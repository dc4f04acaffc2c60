"""A cube's smaller partitions, from the ids that its nodes carry."""

from collections.abc import Iterable, Sequence
from itertools import count, groupby
from operator import itemgetter

from tpuplan.integrations.gke.nodes import Node
from tpuplan.model.partitions import NO_NODE, SHAPES, Partitions

PartitionIds = tuple[str, ...]  # ids from the largest partition to the smallest, and then the node


def nesting_of(cube: str, nodes: Sequence[Node], known: Partitions | None) -> Partitions | None:
    """What was known of nodes that are now missing is kept: a slice may still hold them."""
    labelled = [node for node in nodes if all(node.ids)]
    # With no state label on any node, nothing says that a smaller partition is sound.
    if not any(all(node.states[1:]) for node in labelled):
        return known
    paths = [(*node.ids, node.name) for node in labelled]
    leaves = {path[-2] for path in paths}
    missing = [path for path in _paths(known, cube) if path[-2] not in leaves]
    return _nested(cube, [*paths, *missing]) or _nested(cube, paths) or known


def _paths(known: Partitions | None, cube: str) -> Iterable[PartitionIds]:
    for index, node in enumerate(known.nodes if known else ()):
        if known and node != NO_NODE and not node.startswith(f"{cube}-unknown"):  # as 1.1 wrote it
            yield *(ids[index * len(ids) // len(known.nodes)] for ids in known.levels), node


def _nested(cube: str, paths: list[PartitionIds]) -> Partitions | None:
    """None unless each partition has two halves at most. One with no id gets a stand-in."""
    levels: list[list[str]] = [[] for _ in range(len(SHAPES) + 1)]
    stand_ins = (f"{cube}?{number}" for number in count(1))
    groups = [sorted(paths)]
    for depth, ids in enumerate(levels):
        width, below = 2 if depth < len(SHAPES) else 1, []
        for group in groups:
            parts = [(key, list(part)) for key, part in groupby(group, itemgetter(depth))]
            if len(parts) > width:
                return None
            parts += [
                (next(stand_ins) if width > 1 else NO_NODE, []) for _ in range(width - len(parts))
            ]
            ids += [key for key, _ in parts]
            below += [part for _, part in parts]
        groups = below
    every = [name for ids in levels[:-1] for name in ids]
    if len(set(every)) < len(every) or cube in every or any(len(n.split()) != 1 for n in every):
        return None
    return Partitions(tuple(map(tuple, levels[:-1])), tuple(levels[-1]))
