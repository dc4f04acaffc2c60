"""From one cluster's gated Pods to requests, and from their owners to ends. It calls nothing."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from tpuplan.integrations.gke import rules
from tpuplan.integrations.gke.asking import PodAsk, ask_of, selector_for
from tpuplan.integrations.gke.jobs import JobsView
from tpuplan.integrations.gke.pods import OwnerName
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Plan
from tpuplan.model.request import ClusterJob, Request
from tpuplan.placement.inventory.eligibility import standing_exclusion
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import settle_wiring

GRACE_SECONDS = 60  # a JobSet that restarts makes its Job again well within this
MOST_WAITING_IN_A_NAMESPACE, MOST_WAITING = 200, 2000  # slices


def owners_of(request: Request) -> list[OwnerName]:
    """One for each member, in order."""
    job = request.workload or ClusterJob("")
    return [OwnerName(job.namespace, *owner.split("/", 1)) for owner in job.owners]


class JobDemand:
    """`others` are the names of requests that are not in the plan, but are about to be.

    `endings` says since when each workload has been over, and `now` is None if it is in doubt.
    """

    def __init__(
        self,
        view: JobsView,
        pods: Sequence[Pod],
        plan: Plan,
        others: Collection[str],
        endings: Mapping[str, float],
        now: float | None,
    ) -> None:
        assert pods[0].cluster is not None
        self.view, self.pods, self.context = view, pods, pods[0].cluster.context
        self.requests: list[Request] = []
        self.ended: dict[str, str] = {}
        self.endings: dict[str, float] = {}
        self.faults: dict[OwnerName, str] = {}
        self.incomplete: dict[OwnerName, str] = {}  # members of a gang that is not all there
        self._could_fit = cache(self._fits_an_empty_pod)
        self._asks = dict(self._read_asks())
        known = [r for r in plan.requests if r.workload and r.workload.context == self.context]
        self.namespaces = {fold(r.name): r.workload.namespace for r in known if r.workload}
        self._running = {fold(placed.request.name) for placed in plan.slices}
        self._placed = {owner for request in known for owner in owners_of(request)}
        self._names = {*map(fold, others), *(fold(request.name) for request in plan.requests)}
        slices = (placed.resource_name or placed.name for placed in plan.slices)
        members = (name for request in plan.requests for name in request.members)
        self._slice_names = {*map(rules.resource_name, (*self._names, *slices, *members))}
        self._waiting = Counter[str]()
        for request in known:
            self._follow(request, endings, now)
        self._add_new()

    def _read_asks(self) -> Iterator[tuple[OwnerName, PodAsk]]:
        """The oldest of an owner's Pods that is sound speaks for it."""
        for owner, pods in self.view.by_owner.items():
            asking = {(p.terms, p.priority, p.preempts): p for p in reversed(pods) if p.asks}
            for pod in reversed(asking.values()) if not self.view.ending_of(owner) else ():
                try:
                    yield owner, ask_of(pod)
                    break
                except BadValue as fault:
                    self.faults[owner] = f"Pod {pod.name}: {fault}"

    def _follow(self, request: Request, endings: Mapping[str, float], now: float | None) -> None:
        key, owners, form = fold(request.name), owners_of(request), _form(request)
        assert request.workload is not None
        names = dict(zip(owners, map(rules.resource_name, request.members), strict=False))
        in_use = {owner for owner, name in names.items() if self._is_in_use(owner, name)}
        if changed := [o for o in owners if o in self._asks and self._asks[o].form != form]:
            if not in_use:
                self.ended[key] = f"its {changed[0].kind} now asks for another shape or gang"
                return
            fault = f"it runs on {request.shape}; to change its shape or gang, end all its Pods"
            self.faults |= dict.fromkeys(changed, fault)
        asks = [self._asks[o] for o in owners if o not in changed and self._can_start(o, names[o])]
        over = {o: why for o in owners if o not in in_use and (why := self._over(o))}
        is_running = key in self._running
        # A gang that waits needs all its members, and one that runs keeps its slices for any.
        if len(over) == len(owners) or (over and not is_running):
            owner, why = next(iter(over.items()))
            since = endings.get(key, now)
            if since is not None:
                self.endings[key] = since
            if since is not None and now is not None and now - since >= GRACE_SECONDS:
                self.ended[key] = f"its {owner.kind} {why}"
            return
        self.requests.append(_with_terms(request, asks) if len(asks) == len(owners) else request)
        self._waiting[request.workload.namespace] += request.count * (not is_running)

    def _is_in_use(self, owner: OwnerName, name: str) -> bool:
        """Whoever owns them: Pods outlive an owner that is deleted with `--cascade=orphan`."""
        return any(map(self.view.is_alive, self.view.let_onto(owner.namespace, name)))

    def _can_start(self, owner: OwnerName, name: str) -> bool:
        try:
            if owner in self._asks:
                self._check_selector(owner, name)
        except BadValue as fault:
            self.faults[owner] = str(fault)
            del self._asks[owner]
        return owner in self._asks

    def _check_selector(self, owner: OwnerName, name: str) -> None:
        pod = next(pod for pod in self.view.of_owner(owner) if pod.asks)
        selector_for(pod, self._asks[owner].shape, name)

    def _over(self, owner: OwnerName) -> str | None:
        """Of one that has no Pod on its slice."""
        has_pods = any(not pod.is_ending for pod in self.view.of_owner(owner))
        is_silent = has_pods and owner not in self._asks
        return self.view.ending_of(owner) or ("no longer asks for it" if is_silent else None)

    def _add_new(self) -> None:
        groups = defaultdict(list)
        for owner, ask in self._asks.items():
            if owner not in self._placed:
                stem = f"gang.{ask.gang}" if ask.gang else f"{owner.kind.lower()}.{owner.name}"
                groups[f"{owner.namespace}.{stem}"].append(owner)
        for name, owners in groups.items():
            try:
                self._add(name, owners)
            except BadValue as fault:
                self.faults |= dict.fromkeys(owners, str(fault))

    def _add(self, name: str, owners: list[OwnerName]) -> None:
        ask, namespace = self._asks[owners[0]], owners[0].namespace
        if name in self.namespaces:
            why = f"the name {name} is in use until all of its earlier members have ended"
            self.incomplete |= dict.fromkeys(owners if name not in self.ended else (), why)
            return
        if not self._could_fit(ask.shape):
            raise BadValue("never-fits", f"no pod that serves workloads can ever hold {ask.shape}")
        if name in self._names:  # a file's, or that of the same job in another cluster
            name = f"{name}@{rules.resource_name(self.context)}"
        for owner in owners[ask.members :]:
            self.incomplete[owner] = f"{name} already has all of its members"
        if any(self._asks[owner].form != ask.form for owner in owners[: ask.members]):
            raise BadValue("conflict", f"the members of {name} differ in their shape or count")
        if len(owners := sorted(owners[: ask.members])) < ask.members:
            why = f"{len(owners)} of the {ask.members} members of its gang are there"
            self.incomplete |= dict.fromkeys(owners, why)
            return
        job = ClusterJob(self.context, namespace, tuple(o.short for o in owners), ask.gang)
        request = _with_terms(_request(name, ask.shape, job), [self._asks[o] for o in owners])
        self._check_new(request, owners)
        self._names.add(name)
        self._slice_names.update(map(rules.resource_name, request.members))
        self._waiting[namespace] += request.count
        self.requests.append(request)

    def _check_new(self, request: Request, owners: Sequence[OwnerName]) -> None:
        slices = list(map(rules.resource_name, request.members))
        if request.name in self._names or not self._slice_names.isdisjoint(slices):
            raise BadValue(
                "duplicate-name", "the name that its slice would have is taken; rename it"
            )
        for owner, name in zip(owners, slices, strict=True):
            self._check_selector(owner, name)
        if (
            self._waiting[owners[0].namespace] >= MOST_WAITING_IN_A_NAMESPACE
            or self._waiting.total() >= MOST_WAITING
        ):
            raise BadValue("limit", "too many slices wait already; it joins the queue after them")

    def _fits_an_empty_pod(self, shape: Shape) -> bool:
        request = _request("", shape, ClusterJob(self.context))
        pods = (pod for pod in self.pods if not standing_exclusion(request, pod))
        return any(len(pod.cubes) >= shape.cubes for pod in pods)


def _form(request: Request) -> tuple[Shape, str | None, int]:
    return request.shape, request.workload.gang if request.workload else None, request.count


def _request(name: str, shape: Shape, job: ClusterJob) -> Request:
    wiring, count = settle_wiring(shape, None), len(job.owners) or 1
    return Request(name, shape, wiring, count=count, ad_hoc=True, owner=job.namespace, workload=job)


def _with_terms(request: Request, asks: Sequence[PodAsk]) -> Request:
    """A gang has the least of its members' rights, and the most of their needs."""
    assert request.workload is not None
    lengths = [ask.duration or 0 for ask in asks]
    return replace(
        request,
        priority=min(ask.priority for ask in asks),
        resilient=all(ask.resilient for ask in asks),
        duration=max(lengths) if all(lengths) else None,
        workload=replace(request.workload, preempts=all(ask.preempts for ask in asks)),
    )
