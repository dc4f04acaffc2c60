"""When each waiting request should start, if slices end on time and nothing else comes."""

from bisect import insort
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import inf
from typing import Any

from tpuplan.model.plan import Unplaced
from tpuplan.model.request import Request
from tpuplan.placement.explain.refusals import Explainer
from tpuplan.placement.greedy.fitting import Ask, JobPlaces, Spaces, Trial
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy, rank_in_line
from tpuplan.placement.queue.line import Heads, known_releases, latest_end
from tpuplan.placement.queue.reservation import Release, Reservation, aside_from
from tpuplan.placement.queue.walk import HELD, held_text
from tpuplan.placement.timing.maintaining import with_kept_cubes_shut
from tpuplan.results.timing import Queued

MOST_FORECAST = 100  # the requests at the front of the queue; the work grows with their square


def queue_of(occupancy: Occupancy, waiting: Sequence[Unplaced]) -> tuple[Queued, ...]:
    """In the order of the queue."""
    line = sorted(waiting, key=lambda u: rank_in_line(u.priority, u.turn, u.name))
    requests = [entry.request for entry in line if entry.request and not entry.request.cubes]
    occupancy = with_kept_cubes_shut(occupancy) if requests else occupancy
    forecast = _Forecast(occupancy, requests[:MOST_FORECAST])
    queue = [replace(forecast.found.get(u.name) or Queued(u), entry=u) for u in line]
    explainer = cache(lambda: Explainer(occupancy, usage_by_pod(occupancy), Policy()))
    for index, queued in enumerate(queue[:MOST_FORECAST]):
        request, reason = queued.entry.request, queued.entry.reason
        if queued.expected_start == occupancy.time and (
            HELD in reason or reason.startswith("needs")
        ):
            queue[index] = replace(queued, today="there is room for it")
        elif request and HELD in reason and not queued.today:
            queue[index] = replace(queued, today=explainer().reason(request))
    return tuple(queue)


class _Forecast:
    def __init__(self, occupancy: Occupancy, requests: list[Request]) -> None:
        self.occupancy, self.heads = occupancy, Heads(occupancy)
        self.found = {request.name: Queued(Unplaced(request.name, "")) for request in requests}
        self.line = [(r, self.heads.ask_of(r), occupancy.time_left(r)) for r in requests]
        self.spaces = Trial(occupancy.spaces, occupancy.spaces if requests else ())
        self.releases = known_releases(occupancy) if requests else []
        self._start_what_fits(occupancy.time, self.spaces)
        while self.line and self.releases:
            time, changed = self.releases[0].time, set[str]()
            while self.releases and self.releases[0].time == time:
                changed.update(place.pod for place in self.releases[0].places)
                self.releases.pop(0).happen(self.spaces)
            if self._has_room_for_any({pod: self.spaces[pod] for pod in changed}):
                self._start_what_fits(time, self.spaces)

    def _has_room_for_any(self, changed: Spaces) -> bool:
        asks = {ask for _, ask, _ in self.line}
        return any(ask.capacity(s) for ask in asks for pod, s in changed.items() if pod in ask.pods)

    def _start_what_fits(self, time: float, spaces: Trial) -> None:
        holds: dict[Reservation, Request] | None = None
        full, line, self.line = set[tuple[Ask, tuple[Reservation, ...]]](), self.line, []
        is_today = time == self.occupancy.time
        self.heads.clear()
        for request, ask, length in line:
            places: JobPlaces = ()
            ends = latest_end(self.occupancy, ask, time, length)
            binding: tuple[Reservation, ...] = ()
            if (ask, ()) not in full and ask.domain_with_room(spaces) is not None:
                holds = self.heads.reservations(spaces, self.releases) if holds is None else holds
                binding = tuple(one for one in holds if one.binds(request.priority, ends))
                if (ask, binding) not in full:
                    places = ask.places(aside_from(binding, spaces))
            if places:
                spaces.take(places)
                if length < inf:
                    insort(self.releases, Release(ends, places), key=lambda r: r.time)
                holds = None
                self._note(request, expected_start=int(time))
                continue
            full.add((ask, binding))
            self.line.append((request, ask, length))
            if is_today and holds and binding:
                self._note(request, today=held_text(holds[binding[0]], binding[0].start))
            if self.heads.would_lead(request):
                self.heads.note(request)
                holds = None
        for one, head in self.heads.reservations(spaces, self.releases).items() if is_today else ():
            self._note(head, holds=tuple(one.chips(spaces)))

    def _note(self, request: Request, **facts: Any) -> None:
        self.found[request.name] = replace(self.found[request.name], **facts)
