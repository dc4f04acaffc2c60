"""A placement problem, with the requests that no rule tells apart merged into classes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import gcd

from tpuplan.model.plan import Slice, by_pod
from tpuplan.model.request import Request
from tpuplan.placement.inventory.free_counts import FreeCounts, Need, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.text.names import natural
from tpuplan.topology.cube import CUBE_CHIPS


@dataclass(frozen=True, eq=False)
class Slot:
    """Room for one slice, in any of some pods. Priorities share slots, which cuts symmetry."""

    need: Need
    pods: tuple[str, ...]
    eligible: frozenset[str]  # those pods, and the ones that lack only the room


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


@dataclass(frozen=True)
class DisruptionBudget:
    """What may be done to running slices to make room."""

    evictable: tuple[Slice, ...] = ()
    movable: tuple[Slice, ...] = ()
    moves: int = 0


class Instance:
    def __init__(
        self,
        occupancy: Occupancy,
        requests: Iterable[Request],
        budget: DisruptionBudget,
        *,
        spares: bool = False,
        eligible: Callable[[Request], Sequence[FreeCubes]] | None = None,
    ) -> None:
        self.occupancy = occupancy
        self.budget = budget
        self.spares = spares
        self.displaceable = {placed.name: placed for placed in (*budget.evictable, *budget.movable)}
        self.rooms = {name: space.room(spares=spares) for name, space in occupancy.spaces.items()}
        self.widest = self.most_room_without(self.displaceable)
        self._slots: dict[tuple[Need, tuple[str, ...]], Slot] = {}
        self._options: dict[object, tuple[Slot, ...]] = {}
        # A gang that runs asks only for the members that it lacks.
        self.asked = {request.name: request for request in requests}
        lacking = map(occupancy.terms_to_complete, self.asked.values())
        self.classes = self._classes(lacking, eligible or occupancy.eligible)
        self.move_slots = {
            placed.name: slots[0]
            for placed in budget.movable
            if (slots := self._slots_for(occupancy.terms_to_move(placed), occupancy.eligible))
        }

    @cached_property
    def by_priority(self) -> dict[int, list[RequestClass]]:
        """The highest first."""
        return {p: list(alike) for p, alike in groupby(self.classes, lambda k: k.priority)}

    @cached_property
    def priorities(self) -> list[int]:
        return list(self.by_priority)

    def chips_step(self, priority: int) -> int:
        """The chips placed at a priority are always a multiple of this."""
        return gcd(*(k.need.chips if k.extra else k.chips for k in self.by_priority[priority]))

    def rooms_without(self, names: Collection[str]) -> dict[str, FreeCounts]:
        rooms = dict(self.rooms)
        for pod, slices in by_pod(self.displaceable[name] for name in names).items():
            space = self.occupancy.spaces[pod].copy()
            for placed in slices:
                space.give_back(placed.held, placed.mask)
            rooms[pod] = space.room(spares=self.spares)
        return rooms

    def most_room_without(self, names: Collection[str]) -> dict[str, FreeCounts]:
        """No less than the room left by any of these slices going, or by none.

        In a pod that is short of spares an emptied cube becomes one, and its blocks are lost.
        """
        rooms = self.rooms_without(names)
        for pod, slices in by_pod(self.displaceable[name] for name in names).items():
            split = {cube for s in slices if not s.shape.is_whole_cubes for cube in s.held}
            lacking = 0 if self.spares else self.occupancy.spaces[pod].spares_lacking
            lost = CUBE_CHIPS * min(lacking, len(split))
            rooms[pod] = rooms[pod]._replace(blocks=tuple(n + lost for n in rooms[pod].blocks))
        return rooms

    def _classes(
        self, requests: Iterable[Request], eligible: Callable[[Request], Sequence[FreeCubes]]
    ) -> list[RequestClass]:
        groups = defaultdict(list)
        for request in sorted(requests, key=lambda request: natural(request.name)):
            if slots := self._slots_for(request, eligible):
                extra = request.count - request.least
                groups[request.priority, request.least, extra, slots].append(request)
        classes = [RequestClass(*key, tuple(members)) for key, members in groups.items()]
        # Largest first; of equals, those with the least choice.
        return sorted(
            classes,
            key=lambda k: (-k.priority, -k.chips, k.count, k.need.resilient, len(k.slots[0].pods)),
        )

    def _slots_for(
        self, request: Request, eligible: Callable[[Request], Sequence[FreeCubes]]
    ) -> tuple[Slot, ...]:
        need = need_of(request)
        where = request.generation, request.pods, request.zone, request.reservation
        key = eligible, need, request.count > 1, request.least, request.wiring, where
        if key not in self._options:
            groups = defaultdict(list)
            for space in eligible(request):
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
