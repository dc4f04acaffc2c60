"""The greedy engine, run on top of a packing, so that the solver has a good one to beat."""

from collections import Counter
from collections.abc import Sequence

from tpuplan.model.plan import Slice
from tpuplan.placement.greedy.mending import repair_what_fits
from tpuplan.placement.greedy.victims import Tenant, Victims
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import harm, outranks
from tpuplan.placement.solver.assignment import carry_out
from tpuplan.placement.solver.instance import BrokenGang, RequestClass, Slot
from tpuplan.placement.solver.packing import Packing, Repair
from tpuplan.topology.cube import WHOLE_CUBE, block_mask, chip_number


def with_free_repairs(packing: Packing) -> Packing:
    """With the repairs that fit in the room that it leaves."""
    gangs = _still_broken(packing)
    if not gangs:
        return packing
    now = repair_what_fits(_carried_out(packing), [gang.request for gang in gangs])
    repairs = dict(packing.repairs)
    for casualty in (casualty for gang in gangs for casualty in gang.casualties):
        placed = now.slices[casualty.placed.name]
        slot = casualty.in_place if placed.pod == casualty.placed.pod else casualty.elsewhere
        if slot and None not in placed.cubes:
            repairs.setdefault(placed.name, Repair(placed.pod, slot))
    is_same = repairs.keys() == packing.repairs.keys()
    return packing if is_same else _rebuilt(packing, packing.evicted, repairs) or packing


def with_evictions(packing: Packing, priority: int) -> Packing | None:
    """With the claims of one priority that evictions let in, one at a time. None if none are."""
    instance = packing.instance
    if not any(outranks(priority, s.request.priority) for s in instance.budget.evictable):
        return None
    start = _down_to(packing, priority)
    evictor = _Evictor(start, priority)
    for alike in instance.by_priority.get(priority, ()):
        evictor.admit(alike, start.waiting(alike))
    for gang in _still_broken(start):
        if gang.request.priority == priority:
            evictor.repair(gang)
    found = _rebuilt(start, evictor.evicted, evictor.repairs, evictor.admitted)
    return found if found and found.chips[priority] > packing.chips[priority] else None


class _Evictor:
    def __init__(self, start: Packing, priority: int) -> None:
        self.instance, self.now = start.instance, _carried_out(start)
        self.evicted, self.repairs = start.evicted, dict(start.repairs)
        self.admitted: list[tuple[RequestClass, Slot, list[str]]] = []
        touched = {*start.moved, *start.repairs, *start.gifts_by_giver()}
        busy = {self.instance.tenants[name].request.name for name in touched}
        self.tenants = [
            self._tenant(placed)
            for placed in self.instance.budget.evictable
            if outranks(priority, placed.request.priority)
            and placed.request.name not in busy
            and placed.name not in start.evicted
        ]
        self.victims = Victims(self.tenants, spares=self.instance.spares)

    def _tenant(self, placed: Slice) -> Tenant:
        request = placed.request
        slack = len(self.now.members(request)) - request.least
        terms = request.name, slack, request.priority, placed.shape.chips
        return Tenant(placed.name, *terms, placed.pod, placed.held, placed.mask)

    def admit(self, alike: RequestClass, waiting: int) -> None:
        for _ in range(waiting):
            for count in range(alike.count + alike.extra, alike.count - 1, -1):
                if found := self._make_room([(slot, slot.pods) for slot in alike.slots], count):
                    self.admitted.append((alike, *found))
                    break
            else:
                return

    def repair(self, gang: BrokenGang) -> None:
        """A gang that needs several repairs at once is left to the solver."""
        for casualty in gang.casualties if gang.least <= 1 else ():
            placed, here, away = casualty.placed, casualty.in_place, casualty.elsewhere
            forms = [(here, here.pods)] if here else []
            forms += [(away, tuple(pod for pod in away.pods if pod != placed.pod))] if away else []
            if placed.name not in self.repairs and (found := self._make_room(forms, 1)):
                slot = next(slot for slot, _ in forms if slot is found[0])
                self.repairs[placed.name] = Repair(found[1][0], slot)
                if slot is away:
                    self.now.remove(placed.name)
                    self.victims.note([], [placed.pod])

    def _make_room(
        self, forms: Sequence[tuple[Slot, Sequence[str]]], count: int
    ) -> tuple[Slot, list[str]] | None:
        """The form that costs least, and the pod of each slice."""
        spaces, ways = self.now.spaces, []
        for slot, pods in forms:
            victims = self.victims.cheapest(slot.need, count, [spaces[pod] for pod in pods])
            ways += [] if victims is None else [(victims, slot, pods)]
        if not ways:
            return None
        victims, slot, pods = min(ways, key=lambda way: harm(way[0]))
        for victim in victims:
            self.evicted |= {self.now.remove(str(victim.name)).name}
        found: list[str] = []
        for pod in pods:
            while len(found) < count and (
                spot := spaces[pod].find(slot.need, spares=self.instance.spares)
            ):
                mask = block_mask(chip_number(spot[1]), slot.need.chips) if spot[1] else WHOLE_CUBE
                spaces[pod].take(spot[0], mask)
                found.append(pod)
        self.victims.note(victims, found)
        return (slot, found) if len(found) == count else None


def _still_broken(packing: Packing) -> list[BrokenGang]:
    """But for those that it evicts, or that give their cubes away."""
    lost = packing.evicted.union(packing.gifts_by_giver())
    return [
        gang
        for gang in packing.instance.broken_gangs
        for names in [{casualty.placed.name for casualty in gang.casualties}]
        if names - packing.repairs.keys() and lost.isdisjoint(names)
    ]


def _carried_out(packing: Packing) -> Occupancy:
    now = packing.instance.occupancy.copy()
    carry_out(packing, now)
    return now


def _down_to(packing: Packing, priority: int) -> Packing:
    """Without what it gives to lower priorities, or to gangs of this one that could be larger."""
    lower = [name for name, repair in packing.repairs.items() if repair.slot.priority < priority]
    packing = packing.without(lower) or packing
    fewer = Packing(packing.instance, packing.evicted, packing.moved, packing.repairs)
    for (alike, slot), count in packing.admitted.items():
        is_partial = packing.extras[alike, slot] < alike.extra * count
        if alike.priority > priority or (alike.priority == priority and not is_partial):
            fewer.admit(alike, slot, count, packing.extras[alike, slot])
    wanted = fewer.slots_wanted()
    for (slot, pod), count in packing.given.items():
        fewer.give(slot, pod, here := min(count, wanted[slot]))
        wanted[slot] -= here
    return fewer


def _rebuilt(
    start: Packing,
    evicted: frozenset[str],
    repairs: dict[str, Repair],
    admitted: Sequence[tuple[RequestClass, Slot, list[str]]] = (),
) -> Packing | None:
    """None if it does not fit by counts: there, a cube that is emptied may become a spare."""
    packing = Packing(start.instance, evicted, start.moved, repairs)
    packing.admit_as(start)
    given = Counter(start.given)
    for alike, slot, pods in admitted:
        packing.admit(alike, slot, 1, len(pods) - alike.count)
        given.update((slot, pod) for pod in pods)
    for (slot, pod), count in given.items():
        packing.give(slot, pod, count)
    return packing if all(load.fits for load in packing.loads.values()) else None
