"""Where a slice can stand in a pod that has no switches, and is racked as one near-cubic box."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import permutations, product
from math import ceil, isqrt, prod

from tpuplan.model.request import Request
from tpuplan.topology.cube import Point
from tpuplan.topology.wiring import Wiring


def has_static_form(request: Request) -> bool:
    return request.wiring is not Wiring.SYNTHESIZED


def static_assumptions(requests: Iterable[Request]) -> Iterator[str]:
    yield (
        "Static wiring for a demand is any box: a torus takes any box of working cubes, with its "
        "wrap links and twist granted. That is fairer than the paper's fixed blocks."
    )
    if not all(map(has_static_form, requests)):
        yield "Static wiring cannot build a synthesized slice, as each of its switches differs."


@lru_cache(maxsize=1024)
def rack_of(pod_cubes: int) -> Point:
    lengths = range(1, isqrt(pod_cubes) + 1)
    racks = [sorted((a, b, ceil(pod_cubes / (a * b)))) for a in lengths for b in lengths]
    x, y, z = min(racks, key=lambda rack: (sum(rack), prod(rack)))
    return x, y, z


@lru_cache(maxsize=1024)
def boxes_in(rack: Point, grid: Point) -> tuple[int, ...]:
    """Every place for a box of cubes, as a mask. A rack fills in layers along its longest side.

    A shape that is too long for the rack is folded into the least box that holds its cubes.
    """
    if any(side > length for side, length in zip(grid, rack, strict=True)):
        boxes = product(*(range(1, length + 1) for length in rack))
        large_enough = [box for box in boxes if prod(box) >= prod(grid)]
        if not large_enough:
            return ()
        x, y, z = sorted(min(large_enough, key=lambda box: (prod(box), sum(box))))
        grid = x, y, z
    return tuple(
        sum(
            1 << (z * rack[1] + y) * rack[0] + x
            for x, y, z in product(*(range(c, c + n) for c, n in zip(corner, sides, strict=True)))
        )
        for sides in sorted(set(permutations(grid)))
        for corner in product(
            *(range(length - n + 1) for n, length in zip(sides, rack, strict=True))
        )
    )


def neighbours_of(rack: Point, box: int) -> int:
    """The cubes that share a face with a box."""
    around = 0
    for stride, (first, last) in _end_layers(rack):
        around |= (box & ~first) >> stride | (box & ~last) << stride
    return around & ~box


@lru_cache(maxsize=1024)
def _end_layers(rack: Point) -> list[tuple[int, list[int]]]:
    """For each axis, the step between neighbours, and the masks of its first and last layer."""
    places = range(prod(rack))
    return [
        (step, [sum(1 << at for at in places if at // step % n == end) for end in (0, n - 1)])
        for step, n in zip((1, rack[0], rack[0] * rack[1]), rack, strict=True)
    ]
