"""Repairs for a whole fleet, in order: slices that cannot run, then those that should move."""

from collections.abc import Callable, Iterable
from math import inf

from tpuplan.model.history import Happening
from tpuplan.model.plan import Slice, slices_named
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.repair.diagnose import Diagnosis, diagnose
from tpuplan.placement.repair.restoration import Restoration, new_place
from tpuplan.placement.repair.swap_cubes import drop_cubes, move_whole, regainable, repair_in_place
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
        self.restoration = Restoration(admission, self.broken, is_to_be_replaced)

    def run(self) -> None:
        """Repair all that can be. Each move frees cubes, so the most important try again."""
        hold_cubes_for(self.occupancy, (s for s in self.occupancy.slices.values() if s.lost))
        self._survey()
        for space in self.occupancy.spaces.values():
            space.reserve = space.pod.spares
        self.restoration.run()
        while self._relocate_one():
            self.restoration.run()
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
            if placed.pod in self.admission.options.frozen:
                continue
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

    def _relocate_one(self) -> bool:
        spared = self.admission.options.spared
        for placed in self._waiting(broken=False):
            asked = placed.name in self.heal
            may_drain = not (placed.request.protected or placed.name in spared)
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
        cause = f"{listed(causes, 3)}; {new_place(self.occupancy, placed)}"
        flag = "--heal" if placed.name in self.heal else None
        self.journal.record(
            placed.name, Happening.MOVED, f"healed: {cause}" if heal else cause, flag
        )
        return True
