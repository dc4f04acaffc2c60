"""Where JAX's `create_device_mesh` puts each role of a split. The tests hold this to JAX itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from math import gcd, prod

from tpuplan.model.generation import Generation
from tpuplan.model.split import ROLES
from tpuplan.topology.shape import Shape

Extents = tuple[int, ...]  # along x, y, z and the devices of a chip
CORE = 3
_NOWHERE = (1, 1, 1, 1)


@dataclass(frozen=True)
class MeshLayout:
    """Each role's part of each axis. Of roles that share an axis, the later has the neighbours."""

    extents: tuple[Extents, ...]  # in the order of ROLES
    splits_axes: bool = False  # JAX does that only when it is allowed to
    snakes: tuple[int, ...] = ()  # axes that reverse with each step along the next one

    def users_of(self, axis: int) -> str:
        moving = slice(axis, axis + 1 + (axis in self.snakes))
        users = [r for r, own in zip(ROLES, self.extents, strict=True) if max(own[moving]) > 1]
        return "+".join(users) or "unused"

    def reach(self, roles: tuple[str, ...]) -> tuple[Extents, Extents]:
        """On each axis, the members of a group of these roles, and the stretch they lie in."""
        members, stretch, inner = list(_NOWHERE), list(_NOWHERE), list(_NOWHERE)
        for role, own in zip(ROLES[::-1], self.extents[::-1], strict=True):
            for axis, extent in enumerate(own):
                inner[axis] *= extent
                if extent > 1 and role in roles:
                    members[axis] *= extent
                    stretch[axis] = inner[axis]
        return tuple(members), tuple(stretch)


def device_grid(shape: Shape, chip: Generation) -> Extents:
    return *shape, chip.devices_per_chip


@lru_cache(maxsize=4096)
def layout_of(mesh: tuple[int, ...], shape: Shape, chip: Generation) -> MeshLayout:
    grid = device_grid(shape, chip)
    if chip.name == "tpu7x" and 4 <= shape.chips <= 16:
        return _along_a_ring(mesh, grid, snakes=(0,))
    if chip.name == "v5p" and shape.chips == 8:
        return _along_a_ring(mesh, grid, snakes=(0, 1))
    return _on_whole_axes(mesh, grid) or _on_parts_of_axes(mesh, grid)


def _on_whole_axes(mesh: tuple[int, ...], grid: Extents) -> MeshLayout | None:
    """From the last role to the first, each takes as many of the free axes as make its size."""
    free = [axis for axis, length in enumerate(grid) if length > 1]
    extents: list[Extents] = []
    for ways in reversed(mesh):
        choices = (axes for count in range(len(free), -1, -1) for axes in combinations(free, count))
        taken = next((axes for axes in choices if prod(grid[a] for a in axes) == ways), None)
        if taken is None:
            return None
        free = [axis for axis in free if axis not in taken]
        extents.insert(0, tuple(n if axis in taken else 1 for axis, n in enumerate(grid)))
    return MeshLayout(tuple(extents))


def _on_parts_of_axes(mesh: tuple[int, ...], grid: Extents) -> MeshLayout:
    left = grid
    extents: list[Extents] = []

    def merit(parts: Extents) -> tuple[object, ...]:
        whole = [part for part, length in zip(parts, grid, strict=True) if part == length > 1]
        on_begun = prod(part for axis, part in enumerate(parts) if left[axis] < grid[axis])
        return prod(whole), len(whole), on_begun, parts

    for ways in reversed(mesh):
        extents.insert(0, max(_factorings(ways, left), key=merit))
        left = tuple(length // part for length, part in zip(left, extents[0], strict=True))
    return MeshLayout(tuple(extents), splits_axes=True)


def _factorings(ways: int, lengths: Extents) -> Iterator[Extents]:
    """Every way to write `ways` as a product of a divisor of each length."""
    if not lengths:
        yield from [()] * (ways == 1)
        return
    for part in divisors(gcd(ways, lengths[0])):
        yield from ((part, *rest) for rest in _factorings(ways // part, lengths[1:]))


def _along_a_ring(mesh: tuple[int, ...], grid: Extents, snakes: tuple[int, ...]) -> MeshLayout:
    """On a few small slices JAX cuts up a ring of the devices, with a chip's own side by side."""
    left = list(grid)
    extents: list[Extents] = []
    for ways in reversed(mesh):
        own = list(_NOWHERE)
        for axis in (CORE, 0, 1, 2):
            own[axis] = gcd(ways // prod(own), left[axis])
            left[axis] //= own[axis]
        extents.insert(0, tuple(own))
    return MeshLayout(tuple(extents), snakes=snakes)


@lru_cache(maxsize=1024)
def divisors(number: int) -> tuple[int, ...]:
    small = [n for n in range(1, int(number**0.5) + 1) if number % n == 0]
    return tuple(sorted({*small, *(number // n for n in small)}))
