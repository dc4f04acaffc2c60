"""Quick packings that the solver has to beat."""

from tpuplan.model.plan import by_request
from tpuplan.placement.inventory.free_counts import Load
from tpuplan.placement.policy import chips_to_salvage
from tpuplan.placement.solver.instance import Instance, Slot
from tpuplan.placement.solver.objectives import rank
from tpuplan.placement.solver.packing import Packing
from tpuplan.text.names import natural


def best_heuristic(instance: Instance) -> Packing:
    plain, tidy = fill(Packing(instance)), fill(Packing(instance), tidy=True)
    return max(repacked(tidy), repacked(plain), key=rank)


def fill(packing: Packing, *, tidy: bool = False) -> Packing:
    """Admit what still fits: by priority, the largest first, each in the first pod with room."""
    filler = _Filler(packing, tidy)
    top_victim = packing.top_victim
    for alike in (alike for alike in packing.instance.classes if alike.priority > top_victim):
        for slot in alike.slots:
            if waiting := packing.waiting(alike):
                count = filler.room_for(slot, waiting * alike.count) // alike.count
                packing.admit(alike, slot, count)
                filler.spread(slot, count * alike.count)
            if more := alike.extra * packing.admitted[alike, slot] - packing.extras[alike, slot]:
                more = filler.room_for(slot, more)
                packing.admit(alike, slot, 0, more)
                filler.spread(slot, more)
    return packing


def repacked(packing: Packing) -> Packing:
    """The better of a packing and of the same slices laid out again, largest first."""
    again = Packing(packing.instance, packing.evicted, packing.moved, packing.repairs)
    wanted, filler = packing.slots_wanted(), _Filler(again, tidy=True)
    for slot in sorted(wanted, key=lambda s: (-s.need.chips, s.need.resilient, len(s.pods))):
        if filler.room_for(slot, wanted[slot]) < wanted[slot]:
            return packing
        filler.spread(slot, wanted[slot])
    again.admit_as(packing)
    return max(packing, fill(again, tidy=True), key=rank)


def pruned(packing: Packing, priority: int) -> Packing:
    """Without the evictions that nothing of this priority or above needs, the dearest first."""
    instance = packing.instance
    for lower in (p for p in instance.repairable if p < priority and packing.displaced):
        names = [name for name, its in packing.repairs.items() if its.slot.priority == lower]
        packing = packing.without(names) or packing
    victims = [instance.displaceable[name] for name in sorted(packing.evicted, key=natural)]
    victims.sort(key=lambda placed: (-placed.request.priority, -placed.shape.chips))
    for members in by_request(victims).values():
        names = [placed.name for placed in members]
        is_partial = len(names) < len(instance.occupancy.members(members[0].request))
        for group in ([name] for name in names) if is_partial else [names]:
            packing = packing.without(group) or packing
    return packing


def without_needless_gifts(packing: Packing) -> Packing:
    """A giver's equals keep their cubes or lose them all, as they are its heirs only together."""
    slices = packing.instance.tenants
    for giver, gifts in packing.gifts_by_giver().items():
        for cubes in (
            list(gifts),
            *(
                [c]
                for c, heir in gifts.items()
                if not chips_to_salvage(slices[giver], slices[heir].request.priority)
            ),
        ):
            packing = packing.without_gifts(giver, cubes) or packing
    return packing


class _Filler:
    """Pods only fill up, so one that has no room for a slot is not asked again."""

    def __init__(self, packing: Packing, tidy: bool) -> None:
        self.packing, self.tidy = packing, tidy
        self._open: dict[Slot, dict[str, None]] = {}
        self._healthy_left = {pod: load.healthy_left for pod, load in packing.loads.items()}

    def room_for(self, slot: Slot, most: int) -> int:
        if slot not in self._open:
            self._open[slot] = dict.fromkeys(slot.pods)
        room, full = 0, []
        for pod in self._open[slot]:
            if not (here := self.packing.loads[pod].capacity(slot.need)):
                full.append(pod)
            if (room := room + here) >= most:
                break
        for pod in full:
            del self._open[slot][pod]
        return min(room, most)

    def spread(self, slot: Slot, count: int) -> None:
        """Give slots that `room_for` has found room for."""
        if not count:
            return
        pods = list(self._open[slot])
        if self.tidy:
            # The fullest pods first, so that the free cubes gather in the others.
            pods.sort(key=self._healthy_left.__getitem__)
        for measure in (Load.clean_capacity, Load.capacity) if self.tidy else (Load.capacity,):
            for pod in pods:
                load = self.packing.loads[pod]
                if here := min(count, measure(load, slot.need)):
                    self.packing.give(slot, pod, here)
                    self._healthy_left[pod] = load.healthy_left
                    if not (count := count - here):
                        return
                elif not load.capacity(slot.need):
                    self._open[slot].pop(pod, None)
