"""Repairs for a whole fleet, in order: slices that cannot run, then those that should move."""

from collections.abc import Callable, Iterable, Sequence
from math import inf

from tpuplan.model.history import Happening
from tpuplan.model.plan import Slice, slices_named
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.repair.diagnose import Diagnosis, diagnose
from tpuplan.placement.repair.swap_cubes import drop_cubes, move_whole, regainable, repair_in_place
from tpuplan.placement.repair.together import Doubts, repair_together
from tpuplan.placement.solver.admission import Admission
from tpuplan.text.names import natural
from tpuplan.text.words import listed


def hold_cubes_for(occupancy: Occupancy, slices: Iterable[Slice], above: float = -inf) -> None:
    """Keep from new requests the cubes that a repair is still gathering, and the spares.

    `above` is the priority up to which those requests could evict a slice, and so outrank it.
    """
    for space in occupancy.spaces.values():
        space.reserve, space.awaited = space.pod.spares, set()
    for placed in slices:
        space = occupancy.spaces[placed.pod]
        space.awaited.update(lost.cube for lost in placed.lost)
        is_outranked = placed.request.priority <= above and not placed.request.protected
        if placed.shape.is_whole_cubes and not is_outranked:
            space.reserve += placed.cubes.count(None)


class Repairs:
    def __init__(
        self, admission: Admission, heal: Iterable[str], is_to_be_replaced: Callable[[Slice], bool]
    ) -> None:
        self.occupancy, self.journal = admission.occupancy, admission.journal
        self.admission = admission
        running = self.occupancy.slices.values()
        self.heal = {s.name for name in heal for s in slices_named(name, running, "--heal")}
        self.unsettled = set(self.heal)
        self.spares_taken: dict[str, int] = {}  # by slices that no failure had stopped
        # Nobody is stopped for a slice that this run may yet evict or replace.
        self.turn: float = -inf  # lower priorities may yet be evicted
        self.is_to_be_replaced = is_to_be_replaced
        self.restored: set[str] = set()
        self.doubts: Doubts = {}
        self.made_room: set[int] = set()  # the priorities that evicted or moved others
        self._solved_for: object = None

    def run(self) -> None:
        """Repair all that can be. Each move frees cubes, so the most important try again."""
        hold_cubes_for(self.occupancy, (s for s in self.occupancy.slices.values() if s.lost))
        self._survey()
        for space in self.occupancy.spaces.values():
            space.reserve = space.pod.spares
        self._restore()
        while self._relocate_one():
            self._restore()
        hold_cubes_for(self.occupancy, self.broken())

    def broken(self) -> list[Slice]:
        """Those that lack cubes, in the order of their turns."""
        return self._waiting(broken=True)

    def reasons_to_leave(self, placed: Slice, *, heal: bool) -> list[str]:
        pod = self.occupancy.spaces[placed.pod].pod
        down = pod.switches_down if heal and placed.shape.is_whole_cubes else ()
        causes = self._diagnose(placed, heal=heal).leaving.values()
        return [*causes, *(f"switch {placed.pod}/{switch} is down" for switch in down)]

    def _diagnose(self, placed: Slice, *, heal: bool = False) -> Diagnosis:
        pod = self.occupancy.spaces[placed.pod].pod
        return diagnose(pod, self.occupancy.ours, placed, heal=heal)

    def _survey(self) -> None:
        for placed in list(self.occupancy.slices.values()):
            diagnosis = self._diagnose(placed)
            if diagnosis.lost:
                drop_cubes(self.occupancy, placed.name, diagnosis.lost)
                cause = listed(diagnosis.lost.values(), 3)
                self.journal.record(placed.name, Happening.BROKEN, cause)
            if diagnosis.lost or diagnosis.leaving or None in placed.cubes:
                self.unsettled.add(placed.name)

    def _waiting(self, *, broken: bool) -> list[Slice]:
        slices = filter(None, map(self.occupancy.slices.get, self.unsettled))
        # Strict slices go first among equals: they cannot make do with a degraded cube.
        return sorted(
            (placed for placed in slices if (None in placed.cubes) == broken),
            key=lambda s: (
                -s.request.priority,
                not self._has_all_its_own_back(s),
                -s.shape.chips,
                s.request.resilient,
                natural(s.name),
            ),
        )

    def _has_all_its_own_back(self, placed: Slice) -> bool:
        own = regainable(self.occupancy.spaces[placed.pod], placed)
        return len(own) == placed.cubes.count(None)

    def _restore(self) -> None:
        """Where room may be made, a priority has had its chance before the next takes any cubes."""
        options = self.admission.options
        if not (options.preempt or self.admission.moves_left):
            self._together(-inf)
            return
        turns = {placed.request.priority for placed in self.broken()}
        for turn in sorted(turns, reverse=True):
            self._together(turn)
            while self._make_room_for_one(turn):
                self._together(turn)

    def _together(self, lowest: float) -> None:
        before, options = self.broken(), self.admission.options
        rooms = [space.room(spares=True) for space in self.occupancy.spaces.values() if before]
        if (before, rooms, lowest) == self._solved_for:
            return
        self.doubts |= repair_together(
            self.occupancy, self.broken, options.effort, salvage=options.salvage, lowest=lowest
        )
        for was in before:
            if None not in (now := self.occupancy.slices[was.name]).cubes:
                self._restored(was)
            elif given := [cube for cube in was.held if cube not in now.held]:
                self._gave(was, given, before)
        rooms = [space.room(spares=True) for space in self.occupancy.spaces.values() if before]
        self._solved_for = self.broken(), rooms, lowest

    def _gave(self, was: Slice, cubes: Sequence[str], others: Sequence[Slice]) -> None:
        heirs = (self.occupancy.slices[placed.name] for placed in others)
        names = [s.name for s in heirs if s.pod == was.pod and not set(cubes).isdisjoint(s.held)]
        cause = f"--salvage gave {listed(cubes, 4)} to {listed(names, 3)}"
        self.journal.record(was.name, Happening.BROKEN, cause)

    def _make_room_for_one(self, lowest: int) -> bool:
        for placed in self.broken():
            if placed.request.priority >= lowest and self._make_room(placed.name):
                self._restored(placed)
                self.made_room.add(placed.request.priority)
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
        self.journal.record(was.name, Happening.REPAIRED, cause + self._new_place(was))

    def _relocate_one(self) -> bool:
        for placed in self._waiting(broken=False):
            asked = placed.name in self.heal
            may_drain = self.admission.options.drain and not placed.request.protected
            if not self.reasons_to_leave(placed, heal=asked):
                self.unsettled.discard(placed.name)
            # A slice that cannot be healed may still be able to leave a draining cube.
            elif (asked and self._relocate(placed, heal=True)) or (
                (asked or may_drain) and self._relocate(placed, heal=False)
            ):
                return True
        return False

    def _relocate(self, placed: Slice, *, heal: bool) -> bool:
        if not (causes := self.reasons_to_leave(placed, heal=heal)):
            return False
        leaving = self._diagnose(placed, heal=heal).leaving
        may_stay_in_pod = len(causes) == len(leaving)
        before = {name: space.spares_lacking for name, space in self.occupancy.spaces.items()}
        swapped = may_stay_in_pod and repair_in_place(
            self.occupancy, placed.name, leaving, healthy_only=heal
        )
        if not (swapped or move_whole(self.occupancy, placed.name, healthy_only=heal)):
            return False
        space = self.occupancy.spaces[self.occupancy.slices[placed.name].pod]
        if space.spares_lacking > before[space.pod.name]:
            self.spares_taken[placed.name] = space.spares_lacking - before[space.pod.name]
        cause = f"{listed(causes, 3)}; {self._new_place(placed)}"
        flag = "--heal" if placed.name in self.heal else None
        self.journal.record(
            placed.name, Happening.MOVED, f"healed: {cause}" if heal else cause, flag
        )
        return True

    def _new_place(self, was: Slice) -> str:
        now = self.occupancy.slices[was.name]
        if now.pod != was.pod:
            return f"moved to pod {now.pod}"
        return f"now on {listed([c for c in now.held if c not in was.cubes] or now.held, 4)}"
