"""A solution in counts: how many of each class are admitted, and how many slots each pod gives."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from tpuplan.model.plan import Slice, by_pod
from tpuplan.placement.inventory.free_counts import Load, Need
from tpuplan.placement.solver.instance import Instance, RepairSlot, RequestClass, Slot
from tpuplan.topology.cube import CUBE_CHIPS, WHOLE_CUBE, block_mask


class Repair(NamedTuple):
    pod: str
    slot: RepairSlot
    gifts: tuple[tuple[str, str], ...] = ()  # each a broken slice, and a cube that it gives

    @property
    def need(self) -> Need:
        """Of the pod's free room."""
        need = self.slot.need
        return need._replace(chips=max(0, need.chips - CUBE_CHIPS * len(self.gifts)))


class Gang(NamedTuple):
    """One admitted request, with the pod of each member."""

    alike: RequestClass
    slot: Slot
    pods: tuple[str, ...]


@dataclass
class Packing:
    instance: Instance
    evicted: frozenset[str] = frozenset()
    moved: frozenset[str] = frozenset()
    repairs: Mapping[str, Repair] = field(default_factory=dict)  # by slice
    admitted: Counter[tuple[RequestClass, Slot]] = field(default_factory=Counter)
    extras: Counter[tuple[RequestClass, Slot]] = field(default_factory=Counter)  # above min_count
    given: Counter[tuple[Slot, str]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.rooms = dict(self.instance.rooms)
        self.loads = {pod: Load(room) for pod, room in self.rooms.items()}
        self.chips: Counter[int] = Counter()
        self.gangs: list[Gang] | None = None  # if the solver has chosen each gang's pods
        self._reckon(self._pods_of([*self.displaced, *self.repairs]))

    def without(self, names: Collection[str]) -> "Packing | None":
        """With these slices neither evicted nor repaired, if all the rest then fits."""
        repairs = {name: its for name, its in self.repairs.items() if name not in names}
        return self._changed(self._pods_of(names), self.evicted.difference(names), repairs)

    def without_gifts(self, giver: str, cubes: Collection[str]) -> "Packing | None":
        repairs = {
            name: its._replace(
                gifts=tuple(g for g in its.gifts if g[0] != giver or g[1] not in cubes)
            )
            for name, its in self.repairs.items()
        }
        return self._changed(self._pods_of([giver]), self.evicted, repairs)

    def _changed(
        self, pods: Collection[str], evicted: frozenset[str], repairs: Mapping[str, Repair]
    ) -> "Packing | None":
        twin = copy(self)
        twin.evicted, twin.repairs, twin.chips = evicted, repairs, self.chips.copy()
        twin.rooms, twin.loads = dict(self.rooms), dict(self.loads)
        twin._reckon(pods)
        return twin if all(twin.loads[pod].fits for pod in pods) else None

    def _pods_of(self, names: Collection[str]) -> set[str]:
        homes = {self.instance.tenants[name].pod for name in names}
        return homes | {self.repairs[name].pod for name in names if name in self.repairs}

    def _reckon(self, pods: Collection[str]) -> None:
        """The rooms and loads of some pods, and the chips that are repaired."""
        instance = self.instance
        repaired = by_pod(instance.tenants[name] for name in self.repairs)
        gone = by_pod(instance.tenants[name] for name in self.displaced)
        arriving = defaultdict(list)
        for repair in self.repairs.values():
            arriving[repair.pod].append(repair)
        for pod in pods:
            self._load(pod, gone[pod], repaired[pod], arriving[pod])
        for (slot, pod), count in self.given.items():
            if pod in pods:
                self.loads[pod].add(slot.need, count)
        for priority in instance.repairable:
            self.chips[priority] = 0
        for gang in instance.broken_gangs:
            count = sum(casualty.placed.name in self.repairs for casualty in gang.casualties)
            self.chips[gang.request.priority] += gang.chips(count)

    def _load(
        self, pod: str, gone: list[Slice], repaired: list[Slice], arriving: Iterable[Repair]
    ) -> None:
        leaving = [placed for placed in repaired if self.repairs[placed.name].pod != pod]
        space = self.instance.space_without(pod, gone + leaving)
        for placed in repaired:
            space.release(placed.name)
        for repair in arriving:
            for _, cube in () if repair.slot.need.cubes else repair.gifts:
                space.give_back([cube], WHOLE_CUBE)  # the rest of it is then free
                space.take([cube], block_mask(0, repair.slot.chips))
        self.rooms[pod] = space.room(spares=self.instance.spares)
        self.loads[pod] = Load(self.rooms[pod])
        for repair in arriving:
            self.loads[pod].add(repair.need, 1)

    def admit(self, alike: RequestClass, slot: Slot, count: int, extras: int = 0) -> None:
        if count or extras:
            self.admitted[alike, slot] += count
            self.extras[alike, slot] += extras
            self.chips[alike.priority] += alike.chips * count + alike.need.chips * extras

    def admit_as(self, other: "Packing") -> None:
        for (alike, slot), count in other.admitted.items():
            self.admit(alike, slot, count, other.extras[alike, slot])

    def give(self, slot: Slot, pod: str, count: int) -> None:
        if count:
            self.given[slot, pod] += count
            self.loads[pod].add(slot.need, count)

    def waiting(self, alike: RequestClass) -> int:
        return len(alike.requests) - sum(self.admitted[alike, slot] for slot in alike.slots)

    def slots_wanted(self) -> Counter[Slot]:
        wanted = Counter(self.instance.move_slots[name] for name in sorted(self.moved))
        for (alike, slot), count in self.admitted.items():
            wanted[slot] += alike.count * count + self.extras[alike, slot]
        return wanted

    @property
    def displaced(self) -> frozenset[str]:
        return self.evicted | self.moved

    @property
    def top_victim(self) -> float:
        """The round ends where the turn of an evicted slice begins."""
        slices = self.instance.displaceable
        return max((slices[name].request.priority for name in self.evicted), default=-inf)

    def gifts_by_giver(self) -> dict[str, dict[str, str]]:
        """The slice that gets each of its cubes."""
        found: dict[str, dict[str, str]] = {}
        for name, repair in self.repairs.items():
            for giver, cube in repair.gifts:
                found.setdefault(giver, {})[cube] = name
        return found

    def total(self, measure: str) -> int:
        """The sum over the pods of one of `Load`'s measures."""
        return sum(getattr(load, measure) for load in self.loads.values())

    @property
    def pods_with_free_cubes(self) -> int:
        return sum(load.healthy_left > 0 for load in self.loads.values())
