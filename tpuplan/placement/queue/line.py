"""The firsts in line, as a walk down the queue finds them."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import inf

from tpuplan.model.maintenance import NOTICE, Address, Window, WorkKind
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.greedy.fitting import Ask, JobPlaces, Place, Spaces, Trial, place_of
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import is_protected
from tpuplan.placement.queue.reservation import Release, Reservation
from tpuplan.placement.timing.calendar import cubes_in, is_hit, reopenings, with_pauses
from tpuplan.topology.cube import WHOLE_CUBE


class Heads:
    """Requests that cannot share a pod have a line each, and the first of each holds room."""

    def __init__(self, occupancy: Occupancy) -> None:
        self.occupancy = occupancy
        self.requests: list[Request] = []
        self._pods: set[str] = set()
        self._asks: dict[Request, Ask] = {}
        self._could_fit: dict[Ask, bool] = {}

    def ask_of(self, request: Request) -> Ask:
        if (demand := request.demand) not in self._asks:
            self._asks[demand] = Ask(demand, self.occupancy.fleet)
        return self._asks[demand]

    def would_lead(self, request: Request) -> bool:
        """Whether a waiting request is the first of its line, if those before it are noted."""
        if not request.hold or request.cubes or len(self._pods) == len(self.occupancy.spaces):
            return False
        if not (ask := self.ask_of(request)).pods.isdisjoint(self._pods):
            return False
        if ask not in self._could_fit:
            self._could_fit[ask] = ask.domain_with_room(self.emptied) is not None
        return self._could_fit[ask]

    def note(self, request: Request) -> None:
        self.requests.append(request)
        self._pods |= self.ask_of(request).pods

    def clear(self) -> None:
        self.requests, self._pods = [], set()

    def reservations(self, spaces: Spaces, releases: list[Release]) -> dict[Reservation, Request]:
        return {
            Reservation(self.ask_of(head), head.priority, spaces, releases, self.emptied): head
            for head in self.requests
        }

    @cached_property
    def emptied(self) -> Spaces:
        """Without all that may end: the unprotected slices, and those that have a time limit."""
        now = self.occupancy
        trial = Trial(now.spaces, now.spaces)
        ending = (
            s for s in now.slices.values() if s.request.duration or not is_protected(s.request)
        )
        trial.give_back(map(place_of, ending))
        for space in trial.values():
            space.reserve = space.pod.spares
            space.shut_only(())
        return trial


def known_releases(occupancy: Occupancy) -> list[Release]:
    return sorted(_releases(occupancy), key=lambda release: release.time)


def latest_end(occupancy: Occupancy, ask: Ask, start: float, length: float) -> float:
    """Of a request that has no place yet, so that any window in its pods may pause it."""
    windows = (w for w in occupancy.fleet.windows if not ask.pods.isdisjoint(w.pods))
    return with_pauses(start, length, windows)


def _releases(occupancy: Occupancy) -> Iterator[Release]:
    windows = [window for window in occupancy.fleet.windows if window.end > occupancy.time]
    for placed in (placed for placed in occupancy.slices.values() if placed.request.duration):
        ends, left = occupancy.end_of(placed.request), max(0, occupancy.time_left(placed.request))
        if ends < inf or placed.paused_for is WorkKind.WINDOW:
            pausing = (window for window in windows if _would_pause(occupancy, placed, window))
            ends = with_pauses(occupancy.time, left, pausing)
        if ends < inf:
            yield Release(ends, (place_of(placed),))
    for cube, time in reopenings(occupancy).items():
        yield Release(time, _whole([cube]), reopens=True)
    for window in (window for window in windows if not window.is_closing(occupancy.time)):
        yield Release(window.start - NOTICE, _whole(window.cubes), shuts=True)
        others = (cube for cube in window.cubes if cube not in occupancy.servicing)
        yield Release(window.end, _whole(others), reopens=True)


def _would_pause(occupancy: Occupancy, placed: Slice, window: Window) -> bool:
    """As its pod has too few other cubes that are free now."""
    others = (
        c for c in occupancy.spaces[placed.pod].healthy if (placed.pod, c) not in window.cube_set
    )
    cubes = cubes_in(window, placed)
    if cubes and not placed.paused_for:
        return len(cubes) > sum(1 for _ in others)
    return is_hit(occupancy, placed, window)


def _whole(cubes: Iterable[Address]) -> JobPlaces:
    return tuple(Place(pod, (cube,), None, WHOLE_CUBE) for pod, cube in cubes)
