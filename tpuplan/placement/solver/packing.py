"""A solution in counts: how many of each class are admitted, and how many slots each pod gives."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from tpuplan.placement.inventory.free_counts import Load
from tpuplan.placement.solver.instance import Instance, RequestClass, Slot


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
    admitted: Counter[tuple[RequestClass, Slot]] = field(default_factory=Counter)
    extras: Counter[tuple[RequestClass, Slot]] = field(default_factory=Counter)  # above min_count
    given: Counter[tuple[Slot, str]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.rooms = self.instance.rooms_without(self.displaced)
        self.loads = {pod: Load(room) for pod, room in self.rooms.items()}
        self.chips: Counter[int] = Counter()
        self.gangs: list[Gang] | None = None  # if the solver has chosen each gang's pods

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

    def total(self, measure: str) -> int:
        """The sum over the pods of one of `Load`'s measures."""
        return sum(getattr(load, measure) for load in self.loads.values())

    @property
    def pods_with_free_cubes(self) -> int:
        return sum(load.healthy_left > 0 for load in self.loads.values())
