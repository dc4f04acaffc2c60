"""A slice's chips and links as arrays, built from its topology alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tpuplan.topology.base import Topology
from tpuplan.topology.cube import CUBE_CHIPS, EDGE, SWITCHES, face_chip, switch_axis

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Booleans = NDArray[np.bool_]
LostCircuit = tuple[int, str]  # a cube's place in the slice, and the switch of its + fibre


@dataclass(frozen=True)
class ChipGraph:
    """Chips are numbered by coordinate, z fastest. With no axes they go cube by cube."""

    topology: Topology
    lost: frozenset[LostCircuit] = frozenset()

    @property
    def chips(self) -> int:
        return self.topology.shape.chips

    @cached_property
    def points(self) -> Ints | None:
        """Each axis's coordinate of every chip, if the slice has axes."""
        return np.indices(self.topology.shape).reshape(3, -1) if self.topology.has_axes else None

    @cached_property
    def cube(self) -> Ints:
        """The place of every chip's cube."""
        if self.points is None or self.chips < CUBE_CHIPS:
            return np.arange(self.chips) // CUBE_CHIPS
        return np.asarray(
            np.ravel_multi_index(tuple(self.points // EDGE), self.topology.shape.grid)
        )

    @cached_property
    def inside(self) -> Ints:
        """Each axis's coordinate of every chip in its cube, or in its block of one."""
        if self.points is not None:
            return self.points % EDGE
        return np.tile(np.indices((EDGE,) * 3).reshape(3, -1), self.topology.shape.cubes)

    @cached_property
    def ahead(self) -> Ints:
        """For each axis, every chip's neighbour in the + direction, or -1. Lost links are here."""
        ahead = np.full((3, *self._chip_at.shape), -1)
        ahead[0, :, :-1] = self._chip_at[:, 1:]
        ahead[1, :, :, :-1] = self._chip_at[:, :, 1:]
        ahead[2, :, :, :, :-1] = self._chip_at[:, :, :, 1:]
        for switch in SWITCHES:
            if following := self.topology.next_cubes(switch):
                entered = self._chip_at[list(following), *face_chip(switch, "-")]
                x, y, z = face_chip(switch, "+")
                ahead[switch_axis(switch), :, x, y, z] = entered
        return ahead[:, self.cube, self.inside[0], self.inside[1], self.inside[2]]

    @cached_property
    def present(self) -> Booleans:
        """For each axis, whether each chip's link in the + direction exists."""
        present = self.ahead >= 0
        for cube, switch in self.lost:
            present[switch_axis(switch), self._chip_at[cube, *face_chip(switch, "+")]] = False
        return present

    @cached_property
    def links(self) -> tuple[Ints, Ints]:
        """Both ends of every link."""
        return np.nonzero(self.present)[1], self.ahead[self.present]

    @property
    def is_alike_in_every_cube(self) -> bool:
        """It is if only whole switches are lost."""
        return (
            len(self.lost) == len({switch for _, switch in self.lost}) * self.topology.shape.cubes
        )

    def switch_of(self, chip: int, axis: int) -> str | None:
        """The switch that a chip's link in the + direction passes; None for a cable."""
        across = self.inside[:, chip].tolist()
        return "xyz"[axis] + "{}{}".format(*across) if across.pop(axis) == EDGE - 1 else None

    def fewest_links(self, *, wraparound: bool) -> int:
        """Those of the chip that has the fewest."""
        kept = self.present
        if not wraparound and self.points is not None:
            kept = kept & (self.points < np.array(self.topology.shape)[:, None] - 1)
        ends = np.concatenate([np.nonzero(kept)[1], self.ahead[kept]])
        return int(np.bincount(ends, minlength=self.chips).min())

    @cached_property
    def _chip_at(self) -> Ints:
        """By cube and coordinates in it; -1 outside a sub-cube slice's block."""
        chip_at = np.full((self.topology.shape.cubes, EDGE, EDGE, EDGE), -1)
        chip_at[self.cube, *self.inside] = np.arange(self.chips)
        return chip_at


def switches_lost(topology: Topology, switches: Iterable[str]) -> frozenset[LostCircuit]:
    return frozenset(
        (cube, switch) for switch in switches for cube in range(len(topology.next_cubes(switch)))
    )
