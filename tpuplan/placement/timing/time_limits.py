"""How much of its `duration` each request has used, before a run and after it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tpuplan.model.plan import Plan, Slice, Unplaced, by_request
from tpuplan.model.request import Request
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.text.names import fold


def time_used(plan: Plan, time: int) -> dict[str, int]:
    """In seconds, by the folded name of a request."""
    used = {}
    for placed in plan.slices:
        if duration := placed.request.duration:
            left = placed.left or duration if placed.ends is None else placed.ends - time
            used[fold(placed.request.name)] = max(0, duration - left)
    for entry in plan.waiting:
        if entry.request and entry.request.duration and entry.left:
            used[fold(entry.name)] = entry.request.duration - entry.left
    return used


def with_time_limits(
    slices: Sequence[Slice],
    previous: Plan,
    occupancy: Occupancy,
    restarted: Collection[str],
    *,
    may_start: bool,
) -> tuple[Slice, ...]:
    """A limit counts only while its job can run. Where `apply` makes the slices ready, a limit
    that is not counting already starts with that."""
    timed = by_request(s for s in slices if s.request.duration or s.ends is not None or s.left)
    before, found = by_request(previous.slices) if timed else {}, dict[str, Slice]()
    for key, members in timed.items():
        request, was = members[0].request, before.get(key, members)[0]
        ends = left = None
        if request.duration:
            left = _left(occupancy, request)
            waits_for_apply = any(occupancy.spaces[s.pod].pod.is_controlled for s in members)
            is_undisturbed = not any(placed.name in restarted for placed in members)
            if sum(placed.can_run for placed in members) < request.least:
                pass
            elif (
                was.ends is not None
                and key in occupancy.used
                and (is_undisturbed or not waits_for_apply)
            ):
                ends, left = was.ends + request.duration - (was.request.duration or 0), None
            elif may_start and not waits_for_apply:
                ends, left = occupancy.time + left, None
        found |= {placed.name: replace(placed, ends=ends, left=left) for placed in members}
    return tuple(found.get(placed.name, placed) for placed in slices)


def with_time_left(entries: Sequence[Unplaced], occupancy: Occupancy) -> Iterator[Unplaced]:
    for entry in entries:
        request = entry.request
        if request and request.duration and occupancy.used.get(fold(entry.name)):
            yield replace(entry, left=_left(occupancy, request))
        else:
            yield entry


def _left(occupancy: Occupancy, request: Request) -> int:
    return max(1, (request.duration or 0) - occupancy.used.get(fold(request.name), 0))
