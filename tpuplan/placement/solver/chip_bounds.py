"""Bounds on the chips of each priority that need no solver, taken from the highest down."""

from tpuplan.placement.solver.instance import Instance, RequestClass, Slot
from tpuplan.topology.cube import CUBE_CHIPS


class ChipBounds:
    def __init__(self, instance: Instance) -> None:
        self.instance = instance
        rooms = instance.widest.values()
        self._free = sum(room.chips for room in rooms)
        self._whole = sum(room.healthy + room.degraded for room in rooms) * CUBE_CHIPS
        self._refused: list[RequestClass] = []

    def ceiling(self, priority: int) -> int:
        """Given that the priorities above it keep the chips that they were settled with."""
        if not (classes := self.instance.by_priority.get(priority)):
            return self.instance.repairable[priority]
        hopeful = [alike for alike in classes if not self._is_hopeless(alike)]
        tori = sum(alike.asked_chips for alike in hopeful if alike.need.cubes)
        meshes = sum(alike.asked_chips for alike in hopeful) - tori
        most = min(self._free, meshes + min(tori, self._whole // CUBE_CHIPS * CUBE_CHIPS))
        return most - most % self.instance.chips_step(priority)

    def settle(self, priority: int, chips: int, *, is_proved: bool) -> None:
        classes = self.instance.by_priority.get(priority, [])
        # What the totals alone refuse, they refuse again: no need to remember it.
        if is_proved and chips < self.ceiling(priority):
            self._refused += [k for k in classes if chips < k.chips * len(k.requests)]
        self._free -= chips
        self._whole -= max(0, chips - sum(k.asked_chips for k in classes if not k.need.cubes))

    def _is_hopeless(self, alike: RequestClass) -> bool:
        """If it fitted, a higher request that is proved to wait could take its place."""
        return any(
            higher.count <= alike.count
            and all(any(_can_stand_in(a, b) for a in higher.slots) for b in alike.slots)
            for higher in self._refused
        )


def _can_stand_in(slot: Slot, other: Slot) -> bool:
    is_fussier = slot.need.cubes and other.need.resilient and not slot.need.resilient
    return (
        slot.need.chips <= other.need.chips and not is_fussier and other.eligible <= slot.eligible
    )
