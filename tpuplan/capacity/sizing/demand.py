"""The slices that must run at once, reduced to what decides whether they fit."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from tpuplan.model.request import Request
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS, Point


class Tori(NamedTuple):
    cubes: int
    is_strict: bool
    grid: Point
    slices: int


@dataclass(frozen=True)
class Demand:
    tori: tuple[Tori, ...]  # the largest first, and strict before resilient
    meshes: tuple[int, ...]  # the chips in sub-cube slices of each level

    @property
    def cubes(self) -> int:
        """Those that it fills when nothing has failed."""
        return self.cubes_in_tori + self.cubes_of_meshes

    @property
    def cubes_in_tori(self) -> int:
        return sum(alike.cubes * alike.slices for alike in self.tori)

    @property
    def cubes_of_meshes(self) -> int:
        return -(-sum(self.meshes) // CUBE_CHIPS)

    @property
    def meshes_from(self) -> list[int]:
        """For each level, the chips that need blocks of that level or above."""
        return [sum(self.meshes[level:]) for level in LEVELS]

    @property
    def is_resilient(self) -> bool:
        return not any(alike.is_strict for alike in self.tori)

    def whole_slices(self) -> Counter[int]:
        """How many there are of each number of cubes, with the meshes packed into whole cubes."""
        counts = Counter({1: self.cubes_of_meshes})
        for alike in self.tori:
            counts[alike.cubes] += alike.slices
        return +counts


def demand_of(slices: Iterable[tuple[Request, int]], *, optics_fail: bool) -> Demand:
    tori: Counter[tuple[int, bool, Point]] = Counter()
    meshes = [0] * len(LEVELS)
    for request, count in slices:
        shape = request.shape
        if shape.is_whole_cubes:
            tori[shape.cubes, optics_fail and not request.resilient, shape.grid] += count
        else:
            meshes[shape.chips.bit_length() - 1] += shape.chips * count
    return Demand(
        tuple(Tori(*kind, count) for kind, count in sorted(tori.items(), reverse=True)),
        tuple(meshes),
    )
