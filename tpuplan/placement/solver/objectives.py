"""What is optimised, in strict order. Higher is better for every objective."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeVar

from tpuplan.placement.inventory.free_counts import fewest_to_cover
from tpuplan.placement.solver.gangs import gangs_of
from tpuplan.placement.solver.instance import Instance
from tpuplan.placement.solver.packing import Gang, Packing
from tpuplan.topology.cube import CUBE_CHIPS

if TYPE_CHECKING:
    from tpuplan.placement.solver.admission import Amount
    from tpuplan.placement.solver.model import Model

Number = TypeVar("Number", int, "Amount")


@dataclass(frozen=True)
class Objective:
    value: Callable[[Packing], int]
    expression: Callable[["Model"], "Amount"]
    # A bound that needs no solver, given that the earlier objectives keep the packing's values.
    ceiling: Callable[[Packing], int] = lambda _: 0


def most_chips(priority: int, ceiling: int = 0) -> Objective:
    return Objective(
        lambda packing: packing.chips[priority],
        lambda model: model.chips(priority),
        lambda _: ceiling,
    )


def least_disturbance(in_hand: Callable[[], Packing]) -> Iterator[Objective]:
    """The fewest chips stopped at the highest priority, then at the next; then, of those, the
    fewest evicted and not moved; then the fewest slices.

    There may be thousands of priorities. So each round first lowers the highest that is stopped
    at all, in the packing in hand, and only that one gets an objective of its own.
    """
    slices = in_hand().instance.displaceable
    ranks = {
        p: rank for rank, p in enumerate(sorted({s.request.priority for s in slices.values()}), 1)
    }
    open_ranks = {name: ranks[placed.request.priority] for name, placed in slices.items()}
    tiers = []
    while open_ranks:
        yield (highest := _lowest_top(open_ranks))
        if not (top := -highest.value(in_hand())):
            break
        tiers.append({name: slices[name].shape.chips for name, r in open_ranks.items() if r == top})
        yield _least("displaced", tiers[-1])
        open_ranks = {name: rank for name, rank in open_ranks.items() if rank < top}
    if in_hand().instance.budget.movable:
        yield from (_least("evicted", tier) for tier in tiers)
    yield _least("displaced", dict.fromkeys(slices, 1))


def _lowest_top(ranks: dict[str, int]) -> Objective:
    return Objective(
        lambda packing: -max((ranks.get(name, 0) for name in packing.displaced), default=0),
        lambda model: -model.highest(ranks),
    )


def _least(fate: str, cost: dict[str, int]) -> Objective:
    def expression(model: "Model") -> "Amount":
        choices = getattr(model, fate)
        return -sum(amount * choices[name] for name, amount in cost.items() if name in choices)

    return Objective(
        lambda packing: -sum(cost.get(name, 0) for name in getattr(packing, fate)), expression
    )


def _upheaval(packing: Packing) -> int:
    in_place = [
        c
        for name, c in packing.instance.casualties.items()
        if name in packing.repairs and packing.repairs[name].slot is c.in_place
    ]
    return -upheaval(
        packing.instance,
        moves=len(packing.repairs) - len(in_place),
        degraded=packing.total("degraded_cubes"),
        swaps=sum(casualty.placed.cubes.count(None) for casualty in in_place),
    )


def upheaval(instance: Instance, *, moves: Number, degraded: Number, swaps: Number) -> Number:
    """Of repairs: the whole moves, then the degraded cubes, then those swapped in."""
    a_degraded = 1 + sum(c.placed.cubes.count(None) for c in instance.casualties.values())
    a_move = a_degraded * (1 + sum(room.degraded for room in instance.widest.values()))
    return a_move * moves + a_degraded * degraded + swaps


LEAST_UPHEAVAL = Objective(_upheaval, lambda model: -upheaval(model.instance, **model.upheaval()))


def _whole_cubes_ceiling(packing: Packing) -> int:
    rooms = packing.rooms.values()
    meshes = sum(k.asked_chips for k in packing.instance.classes if not k.need.cubes)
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


def _gang_pods_ceiling(packing: Packing) -> int:
    def fewest(gang: Gang) -> int:
        return min(
            fewest_to_cover([packing.rooms[p].capacity(s.need) for p in s.pods], gang.alike.count)
            for s in gang.alike.slots
        )

    return -sum(map(fewest, gangs_of(packing)))


FEWEST_PODS_A_GANG = Objective(
    lambda packing: -sum(len(set(gang.pods)) for gang in gangs_of(packing)),
    lambda model: -model.pods_of_gangs(),
    _gang_pods_ceiling,
)
AFTER_CHIPS = (*TIDINESS, FEWEST_PODS_A_GANG)


def rank(packing: Packing) -> tuple[int, ...]:
    """Higher is better, of packings that stop the same slices. The last term breaks ties."""
    chips = (packing.chips[priority] for priority in packing.instance.priorities)
    gathered = sum(load.healthy_left**2 for load in packing.loads.values())
    return *chips, *(objective.value(packing) for objective in AFTER_CHIPS), gathered
