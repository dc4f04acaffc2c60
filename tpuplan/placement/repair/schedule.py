"""Repairs for a whole fleet, in order: slices that cannot run, then those that should move."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby

from tpuplan.model.plan import Slice, SliceState
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.repair.diagnose import diagnose
from tpuplan.placement.repair.swap_cubes import drop_cubes, move_whole, repair_in_place
from tpuplan.placement.solver.admission import Admission
from tpuplan.results.allocation import Note
from tpuplan.text.names import natural
from tpuplan.text.words import counted, listed


def hold_cubes_for(occupancy: Occupancy, slices: Iterable[Slice]) -> None:
    """Keep from new requests the cubes that a repair is still gathering."""
    for placed in slices:
        if placed.shape.is_whole_cubes:
            occupancy.spaces[placed.pod].reserve += placed.cubes.count(None)


class Repairs:
    def __init__(self, occupancy: Occupancy, admission: Admission, heal: Collection[str]) -> None:
        self.occupancy = occupancy
        self.admission = admission
        self.heal = heal
        self.losses: dict[str, str] = {}
        self.causes: dict[str, str] = {}
        self.unsettled: set[str] = set(heal)

    def _survey(self) -> None:
        for placed in list(self.occupancy.slices.values()):
            diagnosis = diagnose(self.occupancy, placed)
            if diagnosis.lost:
                drop_cubes(self.occupancy, placed.name, diagnosis.lost)
                self.losses[placed.name] = listed(diagnosis.lost.values(), 3)
            if diagnosis.lost or diagnosis.leaving or None in placed.cubes:
                self.unsettled.add(placed.name)

    def run(self) -> None:
        """Repair all that can be. Each move frees cubes, so the most important try again."""
        self._survey()
        for space in self.occupancy.spaces.values():
            space.reserve = space.pod.spares
        while self._restore_one() or self._relocate_one():
            pass
        hold_cubes_for(self.occupancy, self._waiting(broken=True))

    def notes(self, slices: Iterable[Slice]) -> Iterator[Note]:
        """Why each broken slice is so, and why each that should move has not."""
        for placed in sorted(slices, key=lambda placed: placed.state is not SliceState.BROKEN):
            if placed.state is SliceState.BROKEN:
                yield Note("broken", f"{placed.name} is broken{self._plight(placed)}", placed.name)
            elif placed.name in self.unsettled and (
                causes := self._reasons_to_leave(placed, heal=placed.name in self.heal)
            ):
                message = f"{placed.name} runs on, with nowhere better to go: {listed(causes, 3)}"
                yield Note("stays", message, placed.name)

    def _plight(self, placed: Slice) -> str:
        if None not in placed.cubes:
            down = [
                f"{placed.pod}/{s}" for s in self.occupancy.spaces[placed.pod].pod.switches_down
            ]
            why = "that cuts it in parts" if placed.request.resilient else "it is not resilient"
            return (
                f": {listed(down, 4)} down, and {why}; it waits in place for the switch to return"
            )
        lost = (
            counted(placed.cubes.count(None), "cube") if placed.shape.is_whole_cubes else "a block"
        )
        cause = f" ({self.losses[placed.name]})" if placed.name in self.losses else ""
        may_evict = not self.admission.options.preempt and any(
            other.request.priority < placed.request.priority
            for other in self.occupancy.slices.values()
        )
        return (
            f"{cause}: it needs {lost} in {placed.pod}, and no other pod can take it whole; "
            f"mend a cube or release a slice{', or try --preempt' if may_evict else ''}"
        )

    def _waiting(self, *, broken: bool) -> list[Slice]:
        slices = [
            self.occupancy.slices[name] for name in self.unsettled if name in self.occupancy.slices
        ]
        # Strict slices go first among equals: they cannot make do with a degraded cube.
        return sorted(
            (placed for placed in slices if (None in placed.cubes) == broken),
            key=lambda s: (
                -s.request.priority,
                -s.shape.chips,
                s.request.resilient,
                natural(s.name),
            ),
        )

    def _restore_one(self) -> bool:
        """Repair in place what can be; true once something has moved or been evicted."""
        ways: list[Callable[[str], bool]] = [
            lambda name: move_whole(self.occupancy, name),
            self.admission.repair,
        ]
        for _, equals in groupby(self._waiting(broken=True), lambda s: s.request.priority):
            stuck = []
            for placed in equals:
                if repair_in_place(self.occupancy, placed.name):
                    self._restored(placed)
                else:
                    stuck.append(placed)
            for way in ways:
                for placed in stuck:
                    if way(placed.name):
                        self._restored(placed)
                        return True
        return False

    def _restored(self, was: Slice) -> None:
        self._record(was, self.losses.get(was.name, "it was broken"))

    def _relocate_one(self) -> bool:
        for placed in self._waiting(broken=False):
            if not self._reasons_to_leave(placed, heal=placed.name in self.heal):
                self.unsettled.discard(placed.name)
            # A slice that cannot be healed may still be able to leave a draining cube.
            elif (placed.name in self.heal and self._relocate(placed, heal=True)) or self._relocate(
                placed, heal=False
            ):
                return True
        return False

    def _relocate(self, placed: Slice, *, heal: bool) -> bool:
        if not (causes := self._reasons_to_leave(placed, heal=heal)):
            return False
        leaving = diagnose(self.occupancy, placed, heal=heal).leaving
        may_stay_in_pod = len(causes) == len(leaving)
        swapped = may_stay_in_pod and repair_in_place(
            self.occupancy, placed.name, leaving, healthy_only=heal
        )
        if moved := swapped or move_whole(self.occupancy, placed.name, healthy_only=heal):
            self._record(placed, listed(causes, 3))
        return moved

    def _reasons_to_leave(self, placed: Slice, *, heal: bool) -> list[str]:
        pod = self.occupancy.spaces[placed.pod].pod
        down = pod.switches_down if heal and placed.shape.is_whole_cubes else ()
        causes = diagnose(self.occupancy, placed, heal=heal).leaving.values()
        return [*causes, *(f"switch {placed.pod}/{switch} is down" for switch in down)]

    def _record(self, was: Slice, cause: str) -> None:
        now = self.occupancy.slices[was.name]
        if now.pod != was.pod:
            action = f"moved to pod {now.pod}"
        else:
            action = f"now on {listed([c for c in now.held if c not in was.cubes] or now.held, 4)}"
        earlier = f"{self.causes[was.name]}; " if was.name in self.causes else ""
        self.causes[was.name] = f"{earlier}{cause}; {action}"
