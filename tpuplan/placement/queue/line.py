"""The firsts in line, as a walk down the queue finds them."""

from collections.abc import Iterator
from functools import cached_property
from math import inf

from tpuplan.model.request import Request
from tpuplan.placement.greedy.fitting import Ask, Place, Spaces, Trial, place_of
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import is_protected
from tpuplan.placement.queue.reservation import Release, Reservation
from tpuplan.placement.timing.calendar import reopenings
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


def _releases(occupancy: Occupancy) -> Iterator[Release]:
    for placed in occupancy.slices.values():
        if placed.request.duration and (ends := occupancy.end_of(placed.request)) < inf:
            yield Release(ends, (place_of(placed),))
    for (pod, cube), time in reopenings(occupancy).items():
        yield Release(time, (Place(pod, (cube,), None, WHOLE_CUBE),), reopens=True)
