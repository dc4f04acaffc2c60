"""A running slice takes the form that its request now has: in one step, or not at all."""

from collections.abc import Sequence
from dataclasses import replace

from tpuplan.model.fleet import Fleet
from tpuplan.model.history import Happening
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.adoption import adopt_all
from tpuplan.placement.changed_requests import form_change, is_off_its_pins, is_ruled_out
from tpuplan.placement.inventory.eligibility import exclusion
from tpuplan.placement.inventory.free_counts import need_of
from tpuplan.placement.inventory.free_cubes import FreeCubes, Spot
from tpuplan.placement.solver.admission import Admission


class Replacement:
    """One attempt. Between `__init__` and `finish`, the members that must change are lifted out."""

    def __init__(self, admission: Admission, request: Request) -> None:
        self.admission, self.occupancy, self.request = admission, admission.occupancy, request
        self.old = self.occupancy.members(request)
        self.staying = [
            placed for placed in self.old if stays(self.occupancy.fleet, placed, request)
        ]
        self.leaving = [placed for placed in self.old if placed not in self.staying]
        self.reserves = {s.pod: self.occupancy.spaces[s.pod].reserve for s in self.old}
        for pod in self.reserves:  # its own cubes do not become spares by passing through the pool
            space = self.occupancy.spaces[pod]
            space.reserve = min(space.reserve, len(space.healthy))
        self._start_from([replace(placed, request=request) for placed in self.staying])

    @property
    def is_met(self) -> bool:
        return len(self.occupancy.members(self.request)) >= self.request.least

    def on_own_cubes(self) -> None:
        """Each member keeps what it can of its cubes, and takes any more from its own pod."""
        dropped = [placed for placed in self.leaving if placed.number > self.request.count]
        for was in self.leaving:
            space = self.occupancy.spaces[was.pod]
            if was in dropped or exclusion(self.request, space.pod, space.switches_down):
                continue
            later = {c for s in self.leaving if s.pod == was.pod for c in s.held} - space.awaited
            space.awaited |= later
            spot = _spot_near(space, was, self.request, [s for s in dropped if s.pod == was.pod])
            space.awaited -= later
            if spot:
                name = self.request.members[was.number - 1]
                self.occupancy.add(self.occupancy.new_slice(name, self.request, was.pod, spot))

    def anywhere(self) -> None:
        """The solver places the members that are left; or failing that, all that must change."""
        self.admission.place([self.request])
        if not self.is_met and len(self.occupancy.members(self.request)) > len(self.staying):
            self._start_from([replace(placed, request=self.request) for placed in self.staying])
            self.admission.place([self.request])

    def finish(self, *, keep: bool) -> None:
        for pod, reserve in self.reserves.items():
            self.occupancy.spaces[pod].reserve = reserve
        if not keep:
            self._start_from(self.old)
            return
        change = form_change(self.occupancy.fleet, self.old, self.request, to_the_letter=True)
        cause = "replaced: it " + (change or "changed").replace("runs", "ran", 1)
        for placed in self.leaving:
            self.admission.journal.record(placed.name, Happening.REPLACED, cause, "--replace")

    def lift_out(self) -> None:
        self._start_from([])

    def _start_from(self, members: Sequence[Slice]) -> None:
        for placed in self.occupancy.members(self.request):
            self.occupancy.remove(placed.name)
        for placed in members:
            self.occupancy.add(placed)


def stays(fleet: Fleet, placed: Slice, now: Request) -> bool:
    """Whether a member is already as the new request wants it."""
    was = placed.request
    return (
        (now.shape, now.wiring) == (was.shape, was.wiring)
        and placed.number <= now.count
        and not is_ruled_out(fleet, placed, now)
        and not is_off_its_pins(placed, now, to_the_letter=now.count == was.count)
    )


def replace_pinned(admission: Admission, requests: Sequence[Request]) -> dict[str, str]:
    """All at once, so that two slices can trade cubes; failing that, one by one."""
    attempts = [Replacement(admission, request) for request in requests]
    refused = adopt_all(admission.occupancy, requests)
    for attempt in attempts if refused else ():
        attempt.lift_out()
    for attempt in reversed(attempts):
        attempt.finish(keep=not refused)
    if refused and len(requests) > 1:
        return {n: why for r in requests for n, why in replace_pinned(admission, [r]).items()}
    return refused


def replace_in_place(admission: Admission, request: Request) -> bool:
    """Only if that takes no chip beyond its own cubes, so that it is in nobody's way."""
    attempt = Replacement(admission, request)
    attempt.on_own_cubes()
    is_within = _cubes(admission.occupancy.members(request)) <= _cubes(attempt.old)
    attempt.finish(keep=(is_done := attempt.is_met and is_within))
    return is_done


def replace_anywhere(admission: Admission, request: Request) -> bool:
    attempt = Replacement(admission, request)
    attempt.on_own_cubes()
    if not attempt.is_met:
        attempt.anywhere()
    attempt.finish(keep=(is_done := attempt.is_met))
    return is_done


def _cubes(slices: Sequence[Slice]) -> set[tuple[str, str]]:
    return {(placed.pod, cube) for placed in slices for cube in placed.held}


def _spot_near(
    space: FreeCubes, was: Slice, request: Request, dropped: Sequence[Slice]
) -> Spot | None:
    need = need_of(request)
    cubes = dict.fromkeys(c for s in (was, *dropped) for c in s.held if space.is_open(c))
    if not need.cubes:
        return space.find_block(need.chips, cubes)
    usable = space.healthy | space.degraded if need.resilient else space.healthy
    spot = space.find_with([cube for cube in cubes if cube in usable], need)
    if spot and need.cubes == len(was.cubes):  # then each cube that it keeps, keeps its place
        new = (cube for cube in spot[0] if cube not in was.cubes)
        return tuple(cube if cube and cube in spot[0] else next(new) for cube in was.cubes), None
    return spot
