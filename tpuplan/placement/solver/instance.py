"""A placement problem, with the requests that no rule tells apart merged into classes."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import gcd, inf

from tpuplan.model.plan import Slice, by_pod
from tpuplan.model.request import Request
from tpuplan.placement.greedy.mending import fewest_to_repair, runs_in_its_pod
from tpuplan.placement.inventory.free_counts import FreeCounts, Need, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import DisruptionBudget
from tpuplan.text.names import natural
from tpuplan.topology.cube import CUBE_CHIPS


@dataclass(frozen=True, eq=False)
class Slot:
    """Room for one slice, in any of some pods. Priorities share slots, which cuts symmetry."""

    need: Need
    pods: tuple[str, ...]
    eligible: frozenset[str]  # those pods, and the ones that lack only the room


@dataclass(frozen=True, eq=False)
class RepairSlot(Slot):
    """Whose cubes may be salvaged for it depends on the slice that it brings back."""

    priority: int
    chips: int
    worth: int  # with its share of the gang's sound members, which wait for it


@dataclass(frozen=True, eq=False)
class Casualty:
    """A broken slice, and the forms that its repair may take."""

    placed: Slice
    in_place: RepairSlot | None
    elsewhere: RepairSlot | None


@dataclass(frozen=True, eq=False)
class BrokenGang:
    """A lone slice is a gang of one."""

    request: Request
    casualties: tuple[Casualty, ...]
    least: int  # the repairs without which it cannot run
    idle_chips: int  # of its sound members, if they wait for those

    def chips(self, repaired: int) -> int:
        """That so many repairs bring back."""
        return repaired and repaired * self.request.shape.chips + self.idle_chips


@dataclass(frozen=True, eq=False)
class RequestClass:
    """Interchangeable requests.

    Each takes `count` of one slot, and up to `extra` more. A gang has a slot for each generation
    and zone.
    """

    priority: int
    count: int
    extra: int
    slots: tuple[Slot, ...]
    requests: tuple[Request, ...]

    @property
    def need(self) -> Need:
        return self.slots[0].need

    @property
    def chips(self) -> int:
        return self.need.chips * self.count

    @property
    def most_slices(self) -> int:
        return (self.count + self.extra) * len(self.requests)

    @property
    def asked_chips(self) -> int:
        return self.need.chips * self.most_slices

    @property
    def is_gang(self) -> bool:
        return self.count + self.extra > 1


class Instance:
    """One round: of requests, or of the `repairs` of some running requests, in order."""

    def __init__(
        self,
        occupancy: Occupancy,
        requests: Iterable[Request],
        budget: DisruptionBudget,
        *,
        repairs: Sequence[Request] = (),
        displaces_from: float = -inf,
        spares: bool = False,
    ) -> None:
        self.occupancy, self.budget, self.displaces_from = occupancy, budget, displaces_from
        self.spares = spares or bool(repairs)
        self.displaceable = {placed.name: placed for placed in (*budget.evictable, *budget.movable)}
        broken = {s.name: s for request in repairs for s in occupancy.broken(request)}
        self.tenants = self.displaceable | broken  # all that may give up their cubes
        self.rooms = {pod: its.room(spares=self.spares) for pod, its in occupancy.spaces.items()}
        self.widest = self.most_room_without(self.tenants)
        self._slots: dict[object, Slot] = {}
        self._options: dict[object, tuple[Slot, ...]] = {}
        # A gang that runs asks only for the members that it lacks.
        self.asked = {request.name: request for request in requests}
        self.classes = self._classes(map(occupancy.terms_to_complete, self.asked.values()))
        self.move_slots = {
            placed.name: slots[0]
            for placed in budget.movable
            if (slots := self._slots_for(occupancy.terms_to_move(placed)))
        }
        self._tenants_in = by_pod(self.tenants.values())
        self._repair_slots: dict[tuple[Slot, int, int], RepairSlot] = {}
        self.broken_gangs = list(filter(None, map(self._broken_gang, repairs)))
        self.casualties = {c.placed.name: c for g in self.broken_gangs for c in g.casualties}
        self.givers = [placed for name, placed in broken.items() if name in budget.givers]
        self.repairable: Counter[int] = Counter()  # chips, by priority
        for gang in self.broken_gangs:
            self.repairable[gang.request.priority] += gang.chips(len(gang.casualties))

    @cached_property
    def by_priority(self) -> dict[int, list[RequestClass]]:
        """The highest first."""
        return {p: list(alike) for p, alike in groupby(self.classes, lambda k: k.priority)}

    @cached_property
    def priorities(self) -> list[int]:
        return sorted({*self.by_priority, *self.repairable}, reverse=True)

    def chips_step(self, priority: int) -> int:
        """The chips placed at a priority are always a multiple of this."""
        return gcd(*(k.need.chips if k.extra else k.chips for k in self.by_priority[priority]))

    def space_without(self, pod: str, slices: Iterable[Slice]) -> FreeCubes:
        space = self.occupancy.spaces[pod].copy()
        for placed in slices:
            space.give_back(placed.held, placed.mask)
        return space

    def most_room_without(self, names: Collection[str]) -> dict[str, FreeCounts]:
        """No less than the room left by any of these slices going, or by none."""
        emptied = by_pod(self.tenants[name] for name in names)
        return self.rooms | {pod: self._most_room(pod, slices) for pod, slices in emptied.items()}

    def _most_room(self, pod: str, gone: Sequence[Slice], also_free: str = "") -> FreeCounts:
        """In a pod that is short of spares an emptied cube becomes one, and its blocks are lost."""
        space = self.space_without(pod, gone)
        for name in (*(placed.name for placed in gone), also_free) if self.spares else ():
            space.release(name)
        room, split = space.room(spares=self.spares), {c for s in gone if s.origin for c in s.held}
        lacking = 0 if self.spares else self.occupancy.spaces[pod].spares_lacking
        lost = CUBE_CHIPS * min(lacking, len(split))
        return room._replace(blocks=tuple(chips + lost for chips in room.blocks))

    def _broken_gang(self, request: Request) -> BrokenGang | None:
        """None if not even the widest rooms would let it run."""
        now = self.occupancy
        broken, least = now.broken(request), fewest_to_repair(now, request)
        sound = [s for s in now.members(request) if None not in s.cubes and runs_in_its_pod(now, s)]
        idle_chips = len(sound) * broken[0].shape.chips if least else 0
        worth = broken[0].shape.chips + idle_chips // max(1, least)
        found = (self._casualty(placed, worth) for placed in broken)
        casualties = tuple(c for c in found if c.in_place or c.elsewhere)
        can_run = len(casualties) >= max(1, least, broken[0].request.least - len(sound))
        return BrokenGang(broken[0].request, casualties, least, idle_chips) if can_run else None

    def _casualty(self, placed: Slice, worth: int) -> Casualty:
        home, whole, in_place, elsewhere = placed.pod, need_of(placed.request), None, None
        lost = whole._replace(chips=placed.cubes.count(None) * CUBE_CHIPS) if whole.cubes else whole
        priority, others = (
            placed.request.priority,
            [s for s in self._tenants_in[home] if s is not placed],
        )
        room = self._most_room(home, others, placed.name)
        if runs_in_its_pod(self.occupancy, placed) and room.capacity(lost):
            in_place = RepairSlot(lost, (home,), frozenset([home]), priority, whole.chips, worth)
        for slot in self._slots_for(self.occupancy.terms_to_move(placed)):
            if slot.pods != (home,):
                own = RepairSlot(whole, slot.pods, slot.eligible, priority, whole.chips, worth)
                elsewhere = self._repair_slots.setdefault((slot, priority, worth), own)
        return Casualty(placed, in_place, elsewhere)

    def _classes(self, requests: Iterable[Request]) -> list[RequestClass]:
        groups = defaultdict(list)
        for request in sorted(requests, key=lambda request: natural(request.name)):
            if slots := self._slots_for(request):
                extra = request.count - request.least
                groups[request.priority, request.least, extra, slots].append(request)
        classes = [RequestClass(*key, tuple(members)) for key, members in groups.items()]
        # Largest first; of equals, those with the least choice.
        return sorted(
            classes,
            key=lambda k: (-k.priority, -k.chips, k.count, k.need.resilient, len(k.slots[0].pods)),
        )

    def _slots_for(self, request: Request) -> tuple[Slot, ...]:
        need = need_of(request)
        where = request.generation, request.pods, request.zone, request.reservation
        key = need, request.count > 1, request.least, request.wiring, where
        if key not in self._options:
            groups = defaultdict(list)
            for space in self.occupancy.eligible(request):
                groups[space.pod.gang_domain if request.count > 1 else None].append(space.pod.name)
            slots = []
            for group in groups.values():
                fits = {pod: fit for pod in group if (fit := self.widest[pod].capacity(need))}
                if sum(fits.values()) >= request.least:
                    slot = Slot(need, tuple(fits), frozenset(group))
                    slots.append(self._slots.setdefault((need, slot.pods), slot))
            order = list(self.rooms).index
            self._options[key] = tuple(sorted(slots, key=lambda slot: order(slot.pods[0])))
        return self._options[key]
