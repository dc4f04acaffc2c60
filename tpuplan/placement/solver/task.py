"""A placement problem, with the requests that no rule tells apart merged into kinds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from tpuplan.model.names import natural
from tpuplan.model.plan import Slice, by_pod
from tpuplan.model.request import Request
from tpuplan.placement.occupancy import Occupancy
from tpuplan.placement.room import Need, Room, need_of
from tpuplan.placement.space import PodSpace


@dataclass(frozen=True, eq=False)
class Slot:
    """Room for one slice, in any of some pods. Priorities share slots, which cuts symmetry."""

    need: Need
    pods: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Kind:
    """Interchangeable requests. Each takes `count` of one slot; a gang has one a generation."""

    priority: int
    count: int
    slots: tuple[Slot, ...]
    requests: tuple[Request, ...]

    @property
    def need(self) -> Need:
        return self.slots[0].need

    @property
    def chips(self) -> int:
        return self.need.chips * self.count


@dataclass(frozen=True)
class Leave:
    """What may be done to running slices to make room."""

    evictable: tuple[Slice, ...] = ()
    movable: tuple[Slice, ...] = ()
    moves: int = 0


class Task:
    def __init__(
        self,
        site: Occupancy,
        requests: Iterable[Request],
        leave: Leave,
        *,
        spares: bool = False,
        eligible: Callable[[Request], Sequence[PodSpace]] | None = None,
    ) -> None:
        self.site = site
        self.leave = leave
        self.spares = spares
        self.liftable = {placed.name: placed for placed in (*leave.evictable, *leave.movable)}
        self.rooms = {name: space.room(spares=spares) for name, space in site.spaces.items()}
        self.widest = self.rooms_without(self.liftable)
        self._slots: dict[tuple[Need, tuple[str, ...]], Slot] = {}
        self._options: dict[object, tuple[Slot, ...]] = {}
        self.kinds = self._kinds(requests, eligible or site.eligible)
        self.move_slots = {
            placed.name: slots[0]
            for placed in leave.movable
            if (slots := self._slots_for(site.terms_to_move(placed), site.eligible))
        }

    @cached_property
    def priorities(self) -> list[int]:
        return sorted({kind.priority for kind in self.kinds}, reverse=True)

    def rooms_without(self, names: Collection[str]) -> dict[str, Room]:
        rooms = dict(self.rooms)
        for pod, slices in by_pod(self.liftable[name] for name in names).items():
            space = self.site.spaces[pod].copy()
            for placed in slices:
                space.give_back(placed.held, placed.mask)
            rooms[pod] = space.room(spares=self.spares)
        return rooms

    def _kinds(
        self, requests: Iterable[Request], eligible: Callable[[Request], Sequence[PodSpace]]
    ) -> list[Kind]:
        groups = defaultdict(list)
        for request in sorted(requests, key=lambda request: natural(request.name)):
            if slots := self._slots_for(request, eligible):
                groups[request.priority, request.count, slots].append(request)
        kinds = [Kind(*key, tuple(alike)) for key, alike in groups.items()]
        # Largest first; of equals, those with the least choice.
        return sorted(
            kinds,
            key=lambda k: (-k.priority, -k.chips, k.count, k.need.resilient, len(k.slots[0].pods)),
        )

    def _slots_for(
        self, request: Request, eligible: Callable[[Request], Sequence[PodSpace]]
    ) -> tuple[Slot, ...]:
        need = need_of(request)
        key = eligible, need, request.count, request.wiring, request.generation, request.pods
        if key not in self._options:
            groups = defaultdict(list)
            for space in eligible(request):
                if self.widest[space.pod.name].capacity(need):
                    generation = space.pod.generation.name if request.count > 1 else None
                    groups[generation].append(space.pod.name)
            self._options[key] = tuple(
                self._slots.setdefault((need, tuple(pods)), Slot(need, tuple(pods)))
                for pods in groups.values()
                if sum(self.widest[pod].capacity(need) for pod in pods) >= request.count
            )
        return self._options[key]
