"""Quick packings that the solver has to beat."""

from collections.abc import Callable, Sequence

from tpuplan.placement.inventory.free_counts import Load, Need
from tpuplan.placement.solver.instance import Instance, Slot
from tpuplan.placement.solver.objectives import rank
from tpuplan.placement.solver.packing import Packing

Measure = Callable[[Load, Need], int]


def best_heuristic(instance: Instance) -> Packing:
    plain, tidy = fill(Packing(instance)), fill(Packing(instance), tidy=True)
    return max(repacked(tidy), repacked(plain), key=rank)


def fill(packing: Packing, *, tidy: bool = False) -> Packing:
    """Admit what still fits: by priority, the largest first, each in the first pod with room."""
    for alike in packing.instance.classes:
        for slot in alike.slots:
            if waiting := packing.waiting(alike):
                count = min(waiting, _room_for(packing, slot) // alike.count)
                packing.admit(alike, slot, count)
                _spread(packing, slot, count * alike.count, tidy)
            if more := alike.extra * packing.admitted[alike, slot] - packing.extras[alike, slot]:
                more = min(more, _room_for(packing, slot))
                packing.admit(alike, slot, 0, more)
                _spread(packing, slot, more, tidy)
    return packing


def repacked(packing: Packing) -> Packing:
    """The better of a packing and of the same slices laid out again, largest first."""
    again = Packing(packing.instance, packing.evicted, packing.moved)
    wanted = packing.slots_wanted()
    for slot in sorted(wanted, key=lambda s: (-s.need.chips, s.need.resilient, len(s.pods))):
        if _room_for(again, slot) < wanted[slot]:
            return packing
        _spread(again, slot, wanted[slot], tidy=True)
    again.admit_as(packing)
    return max(packing, fill(again, tidy=True), key=rank)


def spared(packing: Packing) -> Packing:
    """The same, without evicting what stands only in pods that take nothing."""
    slices, busy = packing.instance.displaceable, {pod for _, pod in packing.given}
    gangs = {slices[name].request.name for name in packing.evicted if slices[name].pod in busy}
    evicted = frozenset(name for name in packing.evicted if slices[name].request.name in gangs)
    again = Packing(packing.instance, evicted, packing.moved)
    again.admit_as(packing)
    for (slot, pod), count in packing.given.items():
        again.give(slot, pod, count)
    return again


def _room_for(packing: Packing, slot: Slot) -> int:
    return sum(packing.loads[pod].capacity(slot.need) for pod in slot.pods)


def _spread(packing: Packing, slot: Slot, count: int, tidy: bool) -> None:
    pods: Sequence[str] = slot.pods
    measures: list[Measure] = [Load.capacity]
    if tidy and count:
        # The fullest pods first, so that the free cubes gather in the others.
        pods = sorted(pods, key=lambda pod: packing.loads[pod].healthy_left)
        measures.insert(0, Load.clean_capacity)
    for measure in measures:
        for pod in pods:
            if not count:
                return
            here = min(count, measure(packing.loads[pod], slot.need))
            packing.give(slot, pod, here)
            count -= here
