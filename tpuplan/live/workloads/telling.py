"""Events on a workload's owner: why it waits, when it should start, and why it was stopped."""

import re
from collections.abc import Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple

from tpuplan.integrations.gke.cluster import Cluster
from tpuplan.integrations.gke.jobs import JobsView
from tpuplan.integrations.gke.pods import OwnerName
from tpuplan.live.workloads.demand import JobDemand, owners_of
from tpuplan.live.workloads.obstacles import dead_nodes
from tpuplan.model.history import EventKind
from tpuplan.model.plan import by_request
from tpuplan.model.request import Request
from tpuplan.results.allocation import Allocation
from tpuplan.text.times import moment_text, when

_IN_ONE_TURN = 100
_REPEAT_SECONDS = 1800  # a cluster forgets an Event after an hour
_QUIET_SECONDS = 60  # between two wordings of one state
_GOOD_NEWS = EventKind.PLACED, EventKind.RESTORED, EventKind.RESUMED, EventKind.FINISHED
_API = {"Job": "batch/v1", "StatefulSet": "apps/v1"}
_STATES = "SliceWaiting", "SliceRefused", "SliceKept"


class Notice(NamedTuple):
    owner: OwnerName
    reason: str
    message: str
    is_warning: bool = False


def notices(demand: JobDemand, allocation: Allocation, kept: Mapping[str, str]) -> Iterator[Notice]:
    """What has happened comes before what stands. `kept` are the slices that a budget spares."""
    plans = allocation.previous, allocation.plan
    requests = {r.name: r for plan in plans if plan for r in plan.requests}
    ours = {
        n: r for n, r in requests.items() if r.workload and r.workload.context == demand.context
    }

    def about(name: str, reason: str, message: str, *, is_warning: bool = False) -> list[Notice]:
        gang, _, number = name.partition("/")
        owners = owners_of(ours[gang]) if gang in ours else []
        owners = owners[int(number) - 1 : int(number)] if number else owners
        return [Notice(o, reason, _discreet(message, o, requests), is_warning) for o in owners]

    for event in allocation.events:
        reason, is_bad = f"Slice{event.event.title()}", event.event not in _GOOD_NEWS
        yield from about(event.slice, reason, event.cause, is_warning=is_bad)
    told = {event.slice for event in allocation.events}
    for restart in (restart for restart in allocation.restarts if restart.name not in told):
        yield from about(restart.name, "SliceRepaired", restart.cause, is_warning=True)
    for members in by_request(allocation.plan.slices).values():
        for placed in members if not all(its.can_run for its in members) else ():
            if placed.can_run:
                why = "its new Pods wait until every member of its gang has a slice again"
                yield from about(placed.name, "SliceWaiting", why)
    for problem in dead_nodes(demand.view, demand.context, allocation.plan):
        yield from about(str(problem.slice), "SliceWaiting", problem.message, is_warning=True)
    for name, why in kept.items():
        yield from about(name, "SliceKept", f"it would have been stopped, but {why}")
    yield from (Notice(owner, "SliceRefused", why, True) for owner, why in demand.faults.items())
    yield from (Notice(owner, "SliceWaiting", why) for owner, why in demand.incomplete.items())
    for place, queued in enumerate(allocation.queue, 1):
        start = queued.expected_start and f" It should start at {when(queued.expected_start)}."
        message = f"It is number {place} in the queue: {queued.reason}.{start or ''}"
        yield from about(queued.entry.name, "SliceWaiting", message)


def _discreet(message: str, reader: OwnerName, requests: Mapping[str, Request]) -> str:
    """One tenant does not learn the names of another's jobs."""

    def hidden(found: re.Match[str]) -> str:
        job = requests[found[1]].workload if found[1] in requests else None
        return "another namespace's job" if job and job.namespace != reader.namespace else found[0]

    message = re.sub(
        rf"disruption budget (?!{reader.namespace}/)[-a-z0-9]+/\S+",
        "disruption budget of another namespace",
        message,
    )
    return re.sub(
        r"([a-z0-9][-a-z0-9.@]*[a-z0-9])(/[0-9]+)?( \(owner [-a-z0-9]+\))?", hidden, message
    )


class Teller:
    """It remembers what it has said. The name of an Event keeps another run from repeating it."""

    def __init__(self) -> None:
        self._said: dict[tuple[str, str], tuple[str, float]] = {}

    def unsaid(self, view: JobsView, found: Iterable[Notice], now: float) -> list[dict[str, Any]]:
        self._said = {key: its for key, its in self._said.items() if now - its[1] < _REPEAT_SECONDS}
        events = (self._event(view, notice, now) for notice in found)
        return list(islice(filter(None, events), _IN_ONE_TURN))

    def _event(self, view: JobsView, notice: Notice, now: float) -> dict[str, Any] | None:
        owner, pod = notice.owner, next(iter(view.of_owner(notice.owner)), None)
        uid = view.owners[owner].uid if owner in view.owners else pod and pod.owner_uid
        if not uid:
            return None
        mark = now
        if notice.reason in _STATES:
            message, since = self._said.get((uid, notice.reason), ("", -_QUIET_SECONDS))
            if message == notice.message or now - since < _QUIET_SECONDS:
                return None
            self._said[uid, notice.reason], mark = (notice.message, now), now // _REPEAT_SECONDS
        api = pod.owner_api if pod else _API.get(owner.kind)
        digest = sha256(repr((uid, notice, mark)).encode()).hexdigest()[:24]
        return {
            "metadata": {"name": f"tpuplan.{digest}", "namespace": owner.namespace},
            "involvedObject": owner._asdict() | {"uid": uid, "apiVersion": api},
            "type": "Warning" if notice.is_warning else "Normal",
            "reason": notice.reason,
            "message": notice.message[:1000],
            "source": {"component": "tpuplan"},
            "firstTimestamp": moment_text(now),
            "lastTimestamp": moment_text(now),
            "count": 1,
        }


def tell(cluster: Cluster, events: list[dict[str, Any]]) -> None:
    """One that is refused, as in a namespace that is being deleted, is not worth a blocker."""
    cluster.each(lambda index: cluster.tell(events[index]), range(len(events)))
