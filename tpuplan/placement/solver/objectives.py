"""What is optimised, in strict order. Higher is better for every objective."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tpuplan.placement.inventory.free_counts import fewest_to_cover
from tpuplan.placement.solver.instance import Instance
from tpuplan.placement.solver.packing import Packing
from tpuplan.topology.cube import CUBE_CHIPS

if TYPE_CHECKING:
    from tpuplan.placement.solver.constraints import Constraints
    from tpuplan.placement.solver.preemption import Amount


@dataclass(frozen=True)
class Objective:
    value: Callable[[Packing], int]
    expression: Callable[["Constraints"], "Amount"]
    # A bound that needs no solver, given that the earlier objectives keep the packing's values.
    ceiling: Callable[[Packing], int] = lambda _: 0


def most_chips(priority: int) -> Objective:
    return Objective(
        lambda packing: packing.chips[priority],
        lambda constraints: constraints.chips(priority),
        lambda packing: _chips_ceiling(packing, priority),
    )


def least_disturbance(instance: Instance) -> list[Objective]:
    """The fewest chips evicted; then the fewest moves; then the lowest priorities evicted."""
    ranks = sorted({placed.request.priority for placed in instance.budget.evictable})
    chips = {placed.name: placed.shape.chips for placed in instance.budget.evictable}
    harm = {
        s.name: ranks.index(s.request.priority) * s.shape.chips for s in instance.budget.evictable
    }
    moved_chips = {placed.name: placed.shape.chips for placed in instance.budget.movable}
    return [
        _least("evicted", chips),
        _least("moved", dict.fromkeys(moved_chips, 1)),
        _least("evicted", harm),
        _least("moved", moved_chips),
    ]


def _least(fate: str, cost: dict[str, int]) -> Objective:
    return Objective(
        lambda packing: -sum(cost[name] for name in getattr(packing, fate)),
        lambda constraints: (
            -sum(cost[name] * x for name, x in getattr(constraints.preemption, fate).items())
        ),
    )


def _chips_ceiling(packing: Packing, priority: int) -> int:
    rooms = packing.instance.widest.values()
    free = sum(room.chips for room in rooms)
    whole = sum(room.healthy + room.degraded for room in rooms) * CUBE_CHIPS
    asked: dict[int, list[int]] = {}
    for alike in packing.instance.classes:
        if alike.priority >= priority:
            totals = asked.setdefault(alike.priority, [0, 0])
            totals[bool(alike.need.cubes)] += alike.chips * len(alike.requests)
    meshes, tori = asked.pop(priority)
    for higher, (higher_meshes, _) in asked.items():
        free -= packing.chips[higher]
        whole -= max(0, packing.chips[higher] - higher_meshes)
    return min(free, meshes + min(tori, whole // CUBE_CHIPS * CUBE_CHIPS))


def _whole_cubes_ceiling(packing: Packing) -> int:
    rooms = packing.rooms.values()
    meshes = sum(k.chips * len(k.requests) for k in packing.instance.classes if not k.need.cubes)
    in_blocks = min(meshes, sum(room.blocks[0] for room in rooms))
    used = -(-(packing.chips.total() - in_blocks) // CUBE_CHIPS)
    return sum(room.healthy + room.degraded for room in rooms) - max(0, used)


def _healthy_ceiling(packing: Packing) -> int:
    healthy = sum(room.healthy for room in packing.rooms.values())
    return min(healthy, _whole_cubes_ceiling(packing))


def _degraded_ceiling(packing: Packing) -> int:
    degraded = sum(room.degraded for room in packing.rooms.values())
    return min(degraded, _whole_cubes_ceiling(packing) - packing.total("healthy_left"))


def _pods_ceiling(packing: Packing) -> int:
    sizes = [room.healthy for room in packing.rooms.values()]
    return -fewest_to_cover(sizes, packing.total("healthy_left"))


TIDINESS = (
    Objective(lambda p: -p.total("degraded_slices"), lambda r: -r.degraded_slices()),
    Objective(lambda p: -p.total("degraded_cubes"), lambda r: -r.total("degraded_cubes")),
    Objective(
        lambda p: p.total("healthy_left"), lambda r: r.total("healthy_left"), _healthy_ceiling
    ),
    Objective(
        lambda p: -p.pods_with_free_cubes, lambda r: -r.pods_with_free_cubes(), _pods_ceiling
    ),
    Objective(
        lambda p: p.total("degraded_left"), lambda r: r.total("degraded_left"), _degraded_ceiling
    ),
)


def rank(packing: Packing) -> tuple[int, ...]:
    """Higher is better. The last term breaks ties: free cubes are best gathered in few pods."""
    objectives = (
        *map(most_chips, packing.instance.priorities),
        *least_disturbance(packing.instance),
        *TIDINESS,
    )
    gathered = sum(load.healthy_left**2 for load in packing.loads.values())
    return *(objective.value(packing) for objective in objectives), gathered
