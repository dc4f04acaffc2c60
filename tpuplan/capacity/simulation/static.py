"""The same fleet without switches: a slice needs cubes that are cabled together."""

from functools import lru_cache
from itertools import permutations, product
from math import ceil, isqrt, prod

from tpuplan.capacity.simulation.faults import Component
from tpuplan.capacity.simulation.job import Job, JobKind, Place, Places
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.capacity.simulation.trial import Spaces, Trial
from tpuplan.model.fleet import Fleet
from tpuplan.topology.cube import WHOLE_CUBE, Point


class StaticMachine(Machine):
    """With `fixed_blocks`, pods are cut into runs of a slice's size; otherwise any box will do."""

    def __init__(self, fleet: Fleet, *, fixed_blocks: bool) -> None:
        super().__init__(fleet, ())
        self.fixed_blocks = fixed_blocks
        self._bits = {
            pod: {cube: 1 << at for cube, at in space.order.items()}
            for pod, space in self.spaces.items()
        }
        self._places: dict[tuple[str, int], Place] = {}

    def fits(self, kind: JobKind, spaces: Spaces) -> bool:
        return bool(self.find_in(kind, spaces)) if kind.cubes else super().fits(kind, spaces)

    def find_in(self, kind: JobKind, spaces: Spaces) -> Places:
        if not kind.cubes:
            return super().find_in(kind, spaces)
        if kind.count == 1:
            return self._first_box(kind, spaces)
        for pods in kind.domains:
            trial, places = Trial(spaces, pods), list[Place]()
            while box := self._first_box(kind, trial):
                trial.take(box)
                places += box
                if len(places) == kind.count:
                    return tuple(places)
        return ()

    def _first_box(self, kind: JobKind, spaces: Spaces) -> Places:
        for pod in kind.pods:
            if (space := spaces.get(pod)) is None:
                continue
            usable = space.healthy
            if space.degraded and kind.need.resilient:
                usable = usable | space.degraded
            if len(usable) < kind.cubes:
                continue
            bits = self._bits[pod]
            if self.fixed_blocks:
                boxes = _runs(len(bits), kind.cubes)
            else:
                boxes = _boxes(len(bits), kind.request.shape.grid)
            busy = ~sum(map(bits.__getitem__, usable))
            for box in boxes:
                if not box & busy:
                    return (self._place(pod, box),)
        return ()

    def _place(self, pod: str, box: int) -> Place:
        if (pod, box) not in self._places:
            cubes = tuple(cube for cube, bit in self._bits[pod].items() if box & bit)
            self._places[pod, box] = Place(pod, cubes, None, WHOLE_CUBE)
        return self._places[pod, box]

    def circuits(self, kind: JobKind) -> int:
        return 0

    def fail(self, part: Component) -> list[Job]:
        return [] if part.kind == "switch" else super().fail(part)

    def mend(self, part: Component) -> None:
        if part.kind != "switch":
            super().mend(part)

    def repair(self, job: Job, part: Component) -> bool:
        return False


@lru_cache(maxsize=256)
def _runs(cubes: int, size: int) -> tuple[int, ...]:
    return tuple(((1 << size) - 1) << start for start in range(0, cubes - size + 1, size))


@lru_cache(maxsize=1024)
def _boxes(pod_cubes: int, grid: Point) -> tuple[int, ...]:
    """Every place, as a mask, for a box of cubes in a pod that is racked as one near-cubic box.

    A shape that is too long for the pod is folded into the least box that holds its cubes.
    """
    lengths = range(1, isqrt(pod_cubes) + 1)
    racks = [sorted((a, b, ceil(pod_cubes / (a * b)))) for a in lengths for b in lengths]
    pod = min(racks, key=lambda rack: (sum(rack), prod(rack)))
    if any(side > length for side, length in zip(grid, pod, strict=True)):
        large_enough = [
            box for box in product(*(range(1, n + 1) for n in pod)) if prod(box) >= prod(grid)
        ]
        x, y, z = sorted(min(large_enough, key=lambda box: (prod(box), sum(box))))
        grid = x, y, z
    return tuple(
        sum(
            1 << (x * pod[1] + y) * pod[2] + z
            for x, y, z in product(*(range(c, c + n) for c, n in zip(corner, sides, strict=True)))
        )
        for sides in sorted(set(permutations(grid)))
        for corner in product(
            *(range(length - n + 1) for n, length in zip(sides, pod, strict=True))
        )
    )
