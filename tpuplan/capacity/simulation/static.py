"""The same fleet without switches: a slice needs cubes that are cabled together."""

from functools import lru_cache
from itertools import permutations, product
from math import ceil, isqrt, prod

from tpuplan.capacity.simulation.faults import Component
from tpuplan.capacity.simulation.machine import Machine
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.topology.cube import Point


class StaticMachine(Machine):
    """With `fixed_blocks`, pods are cut into runs of a slice's size; otherwise any box will do."""

    def __init__(self, fleet: Fleet, *, fixed_blocks: bool) -> None:
        super().__init__(fleet, ())
        self.fixed_blocks = fixed_blocks
        self.bits = {
            s.pod.name: {cube: 1 << at for cube, at in s.order.items()} for s in self.spaces
        }

    def find(self, name: str, request: Request) -> Slice | None:
        if not request.shape.is_whole_cubes:
            return super().find(name, request)
        size, takes_degraded = request.shape.cubes, tolerance_of(request).runs_degraded
        for space in self.spaces:
            usable = space.healthy | space.degraded if takes_degraded else space.healthy
            if len(usable) < size or standing_exclusion(request, space.pod):
                continue
            cubes, free = space.pod.cubes, sum(map(self.bits[space.pod.name].__getitem__, usable))
            if self.fixed_blocks:
                boxes = _runs(len(cubes), size)
            else:
                boxes = _boxes(len(cubes), request.shape.grid)
            for box in boxes:
                if box & free == box:
                    names = tuple(cube.name for index, cube in enumerate(cubes) if box >> index & 1)
                    return self.occupancy.new_slice(name, request, space.pod.name, (names, None))
        return None

    def circuits(self, placed: Slice) -> int:
        return 0

    def fail(self, part: Component) -> list[str]:
        return [] if part.kind == "switch" else super().fail(part)

    def mend(self, part: Component) -> None:
        if part.kind != "switch":
            super().mend(part)

    def repair(self, name: str, part: Component) -> bool:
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
