"""Quick packings that the solver has to beat."""

from tpuplan.placement.inventory.free_counts import Load
from tpuplan.placement.solver.instance import Instance, Slot
from tpuplan.placement.solver.objectives import rank
from tpuplan.placement.solver.packing import Packing


def best_heuristic(instance: Instance) -> Packing:
    plain, tidy = fill(Packing(instance)), fill(Packing(instance), tidy=True)
    return max(repacked(tidy), repacked(plain), key=rank)


def fill(packing: Packing, *, tidy: bool = False) -> Packing:
    """Admit what still fits: by priority, the largest first, each in the first pod with room."""
    filler = _Filler(packing, tidy)
    for alike in packing.instance.classes:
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
    again = Packing(packing.instance, packing.evicted, packing.moved)
    wanted, filler = packing.slots_wanted(), _Filler(again, tidy=True)
    for slot in sorted(wanted, key=lambda s: (-s.need.chips, s.need.resilient, len(s.pods))):
        if filler.room_for(slot, wanted[slot]) < wanted[slot]:
            return packing
        filler.spread(slot, wanted[slot])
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
