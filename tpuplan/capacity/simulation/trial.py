"""Copies of some pods, on which to try what would fit."""

from collections.abc import Iterable, Mapping

from tpuplan.capacity.simulation.job import JobPlaces
from tpuplan.placement.inventory.free_cubes import FreeCubes

Spaces = Mapping[str, FreeCubes]


class Trial(dict[str, FreeCubes]):
    """Places in the pods that it lacks make no difference to it."""

    def __init__(self, spaces: Spaces, pods: Iterable[str]) -> None:
        super().__init__({pod: spaces[pod].copy() for pod in pods if pod in spaces})

    def take(self, places: JobPlaces) -> None:
        for pod, cubes, _, mask in places:
            if pod in self:
                self[pod].take(cubes, mask)

    def give_back(self, places: JobPlaces) -> None:
        for pod, cubes, _, mask in places:
            if pod in self:
                self[pod].give_back(cubes, mask)
