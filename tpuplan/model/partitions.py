"""A managed cube's smaller partitions. They nest, and that is all that is known of where they are.

Each is given a made-up block of the cube with the same nesting, so that placement can treat it as
any other block. Those blocks are never shown or written.
"""

from dataclasses import dataclass
from functools import cached_property

from tpuplan.topology.cube import CUBE_CHIPS, block_mask

SHAPES = {"2x4x4": 32, "2x2x4": 16, "2x2x2": 8, "2x2x1": 4}  # with their chips
NO_NODE = "?"  # in place of the name of a node that has never been seen


@dataclass(frozen=True)
class Partitions:
    """In each level, neighbours 2i and 2i + 1 make up number i of the level above."""

    levels: tuple[tuple[str, ...], ...]  # the ids of each of `SHAPES`
    nodes: tuple[str, ...] = ()  # in the order of the smallest

    @cached_property
    def masks(self) -> dict[str, int]:
        return {
            name: block_mask(index * chips, chips)
            for ids, chips in zip(self.levels, SHAPES.values(), strict=True)
            for index, name in enumerate(ids)
        }

    def nodes_in(self, mask: int) -> list[str]:
        pairs = zip(self.nodes, self.levels[-1], strict=False)
        return sorted(node for node, leaf in pairs if self.masks[leaf] & mask and node != NO_NODE)

    def id_at(self, first: int, chips: int) -> str:
        return next(ids for ids in self.levels if len(ids) * chips == CUBE_CHIPS)[first // chips]
