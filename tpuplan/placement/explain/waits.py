"""What waits, and whether the reason that the plan gives for it still holds."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from tpuplan.model.fleet import Fleet
from tpuplan.model.holding import foreign_names
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.request import Request
from tpuplan.placement.explain.refusals import Explainer
from tpuplan.placement.explain.status import occupancy_of
from tpuplan.placement.greedy.adoption import adopt_all, names_in_use
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.free_counts import need_of
from tpuplan.placement.policy import Policy
from tpuplan.results.report import WaitingRequest
from tpuplan.results.timing import Queued

_HAS_ROOM = "there is room for it"


def waits(
    fleet: Fleet, plan: Plan, queue: Sequence[Queued], time: int
) -> tuple[WaitingRequest, ...]:
    if not plan.waiting:
        return ()
    requests = [entry.request for entry in plan.waiting if entry.request]
    refused = names_in_use(
        fleet, [r for r in requests if not r.cubes], foreign_names(fleet, plan), fresh=False
    )
    if pinned := [request for request in requests if request.cubes]:
        refused |= adopt_all(occupancy_of(fleet, plan, time), pinned)  # which takes what it can
    occupancy = occupancy_of(fleet, plan, time)
    usage = usage_by_pod(occupancy)
    # A run with --preempt words the same shortage without advising that flag.
    explainers = [
        Explainer(occupancy, usage, Policy(Options(preempt=flag))) for flag in (False, True)
    ]

    @cache
    def has_room(demand: Request) -> bool:
        room: Counter[object] = Counter()
        for space in occupancy.eligible(demand):
            room[space.pod.gang_domain] += space.room().capacity(need_of(demand))
        return max(room.values(), default=0) >= demand.least

    def checked(queued: Queued) -> WaitingRequest:
        entry = queued.entry
        if not (request := entry.request):
            return WaitingRequest(queued, None, False)
        if request.name in refused:
            wordings = [refused[request.name]]
        elif queued.today:
            wordings = [queued.today]
        elif request.cubes or has_room(request.demand):
            return WaitingRequest(queued, _HAS_ROOM, True)
        else:
            wordings = [explainer.reason(request) for explainer in explainers]
        # An evicted request's reason starts with who evicted it.
        return WaitingRequest(
            queued, None if entry.reason.endswith(tuple(wordings)) else wordings[0], False
        )

    return tuple(map(checked, queue))
