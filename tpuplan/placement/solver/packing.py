"""A solution in counts: how many of each class are admitted, and how many slots each pod gives."""

from collections import Counter
from dataclasses import dataclass, field

from tpuplan.placement.inventory.free_counts import Load
from tpuplan.placement.solver.instance import Instance, RequestClass, Slot


@dataclass
class Packing:
    instance: Instance
    evicted: frozenset[str] = frozenset()
    moved: frozenset[str] = frozenset()
    admitted: Counter[tuple[RequestClass, Slot]] = field(default_factory=Counter)
    given: Counter[tuple[Slot, str]] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self.rooms = self.instance.rooms_without(self.evicted | self.moved)
        self.loads = {pod: Load(room) for pod, room in self.rooms.items()}
        self.chips: Counter[int] = Counter()

    def admit(self, alike: RequestClass, slot: Slot, count: int) -> None:
        if count:
            self.admitted[alike, slot] += count
            self.chips[alike.priority] += alike.chips * count

    def give(self, slot: Slot, pod: str, count: int) -> None:
        if count:
            self.given[slot, pod] += count
            self.loads[pod].add(slot.need, count)

    def waiting(self, alike: RequestClass) -> int:
        return len(alike.requests) - sum(self.admitted[alike, slot] for slot in alike.slots)

    def slots_wanted(self) -> Counter[Slot]:
        wanted = Counter(self.instance.move_slots[name] for name in sorted(self.moved))
        for (alike, slot), count in self.admitted.items():
            wanted[slot] += alike.count * count
        return wanted

    @property
    def evicted_chips(self) -> int:
        return sum(self.instance.displaceable[name].shape.chips for name in self.evicted)

    def total(self, measure: str) -> int:
        """The sum over the pods of one of `Load`'s measures."""
        return sum(getattr(load, measure) for load in self.loads.values())

    @property
    def pods_with_free_cubes(self) -> int:
        return sum(load.healthy_left > 0 for load in self.loads.values())
