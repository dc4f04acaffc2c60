"""A placement problem, with the requests that no rule tells apart merged into classes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tpuplan.model.plan import Slice, by_pod
from tpuplan.model.request import Request
from tpuplan.placement.inventory.free_counts import FreeCounts, Need, need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.text.names import natural


@dataclass(frozen=True, eq=False)
class Slot:
    """Room for one slice, in any of some pods. Priorities share slots, which cuts symmetry."""

    need: Need
    pods: tuple[str, ...]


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
    def asked_chips(self) -> int:
        return self.need.chips * (self.count + self.extra) * len(self.requests)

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
        self.widest = self.rooms_without(self.displaceable)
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
    def priorities(self) -> list[int]:
        return sorted({alike.priority for alike in self.classes}, reverse=True)

    def rooms_without(self, names: Collection[str]) -> dict[str, FreeCounts]:
        rooms = dict(self.rooms)
        for pod, slices in by_pod(self.displaceable[name] for name in names).items():
            space = self.occupancy.spaces[pod].copy()
            for placed in slices:
                space.give_back(placed.held, placed.mask)
            rooms[pod] = space.room(spares=self.spares)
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
                if self.widest[space.pod.name].capacity(need):
                    groups[space.pod.gang_domain if request.count > 1 else None].append(
                        space.pod.name
                    )
            self._options[key] = tuple(
                self._slots.setdefault((need, tuple(pods)), Slot(need, tuple(pods)))
                for pods in groups.values()
                if sum(self.widest[pod].capacity(need) for pod in pods) >= request.least
            )
        return self._options[key]
