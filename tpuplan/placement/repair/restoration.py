"""Getting broken slices to run again: together, and with room made for them if that is allowed."""

from collections.abc import Callable, Iterable, Sequence
from math import inf

from tpuplan.model.history import Happening
from tpuplan.model.plan import Slice
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.repair.together import Doubts, put_back, repair_together
from tpuplan.placement.solver.admission import Admission
from tpuplan.text.words import listed

_FEW_BROKEN = 12  # with more, choosing together again after every eviction takes too long


def new_place(occupancy: Occupancy, was: Slice) -> str:
    now = occupancy.slices[was.name]
    if now.pod != was.pod:
        return f"moved to pod {now.pod}"
    return f"now on {listed([c for c in now.held if c not in was.cubes] or now.held, 4)}"


class Restoration:
    def __init__(
        self,
        admission: Admission,
        broken: Callable[[], list[Slice]],
        is_to_be_replaced: Callable[[Slice], bool],
    ) -> None:
        self.occupancy, self.journal = admission.occupancy, admission.journal
        self.admission, self.broken = admission, broken
        # Nobody is stopped for a slice that this run may yet evict or replace.
        self.turn: float = -inf  # lower priorities may yet be evicted
        self.is_to_be_replaced = is_to_be_replaced
        self.restored: set[str] = set()
        self.doubts: Doubts = {}
        self.taken_in_turn: set[int] = set()  # priorities whose repairs were not chosen together
        self._solved_for: object = None
        self._yielded_at: object = None

    def run(self) -> None:
        """Where room may be made, a priority has had its chance before the next takes any cubes."""
        may_make_room = self.admission.options.preempt or self.admission.moves_left
        turns = {placed.request.priority for placed in self.broken() if may_make_room}
        self._together(-inf, yielding=bool(may_make_room))
        for turn in sorted(turns, reverse=True):
            self._take_turn(turn, turns)
            while self._make_room_for_one(turn):
                if len(self.broken()) <= _FEW_BROKEN:
                    self._take_turn(turn, turns)
                else:
                    self._together(turn, effort=0)

    def _take_turn(self, turn: int, turns: Iterable[int]) -> None:
        if not self._together(-inf, yielding=True):
            self._together(turn)
            self.taken_in_turn |= {lower for lower in turns if lower < turn}

    def _together(self, lowest: float, *, yielding: bool = False, effort: float = inf) -> bool:
        """A `yielding` one gives up if it would pass a higher slice for which room can be made."""
        before, options = self.broken(), self.admission.options
        if not before or (state := self._state(lowest)) == self._solved_for:
            return True
        if state == self._yielded_at:
            return False
        doubts = repair_together(
            self.occupancy,
            self.broken,
            min(effort, options.effort),
            salvage=options.salvage,
            lowest=lowest,
        )
        stuck = {placed.name: placed.request.priority for placed in self.broken()}
        least = min((was.request.priority for was in before if was.name not in stuck), default=inf)
        passed = [name for name, priority in stuck.items() if priority > least]
        if yielding and passed:
            after = [self.occupancy.slices[was.name] for was in before]
            is_unfair = self._has_room_for_any(passed)
            put_back(self.occupancy, before)
            if is_unfair or self._has_room_for_any(passed):
                self._yielded_at = state
                return False
            put_back(self.occupancy, after)
        for was in before:
            if was.name not in stuck:
                self._restored(was)
            elif given := [c for c in was.held if c not in self.occupancy.slices[was.name].held]:
                self._gave(was, given, before)
        self.doubts |= doubts
        self._solved_for = self._state(lowest)
        return True

    def _has_room_for_any(self, names: Sequence[str]) -> bool:
        for name in names:
            with self.occupancy.repairing(name):
                is_possible = self.admission.room_to_repair(name) is not None
            if is_possible:
                return True
        return False

    def _state(self, lowest: float) -> object:
        rooms = [space.room(spares=True) for space in self.occupancy.spaces.values()]
        return self.broken(), rooms, lowest

    def _gave(self, was: Slice, cubes: Sequence[str], others: Sequence[Slice]) -> None:
        heirs = (self.occupancy.slices[placed.name] for placed in others)
        names = [s.name for s in heirs if s.pod == was.pod and not set(cubes).isdisjoint(s.held)]
        cause = f"--salvage gave {listed(cubes, 4)} to {listed(names, 3)}"
        self.journal.record(was.name, Happening.BROKEN, cause)

    def _make_room_for_one(self, lowest: int) -> bool:
        for placed in self.broken():
            if placed.request.priority >= lowest and self._make_room(placed.name):
                self._restored(placed)
                self.taken_in_turn.add(placed.request.priority)
                return True
        return False

    def _make_room(self, name: str) -> bool:
        placed = self.occupancy.slices[name]
        has_its_turn = placed.request.priority >= self.turn or placed.request.protected
        with self.occupancy.repairing(name):
            return (
                has_its_turn and not self.is_to_be_replaced(placed) and self.admission.repair(name)
            )

    def _restored(self, was: Slice) -> None:
        self.restored.add(was.name)
        cause = "" if self.journal.summary(was.name) else "it was broken; "
        self.journal.record(was.name, Happening.REPAIRED, cause + new_place(self.occupancy, was))
