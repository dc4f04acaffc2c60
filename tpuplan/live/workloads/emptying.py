"""A Slice's Pods go before it does: evicted for a stop, and deleted for a repair."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.integrations.gke.cluster import Cluster
from tpuplan.integrations.gke.jobs import JobsView
from tpuplan.integrations.gke.pods import Budget, KubePod, OwnerName
from tpuplan.live.cluster.survey import ClusterSurvey
from tpuplan.live.cluster.task import SliceTask
from tpuplan.live.workloads.demand import owners_of
from tpuplan.model.history import EventKind
from tpuplan.model.permit import Permit
from tpuplan.model.problem import Problem
from tpuplan.text.words import counted

_SECONDS_FOR_THE_DEAD = 60  # such a job has little to save, and its repair is waiting
_EVERY_NAMESPACE = ("",)


class Emptying:
    """`limit` is the longest wait for Pods that have been told to end."""

    def __init__(
        self,
        cluster: Callable[[], Cluster],
        survey: ClusterSurvey,
        ancestry: Ancestry,
        limit: float,
        save: Callable[[], None],
    ) -> None:
        self.cluster, self.survey, self.limit, self.save = cluster, survey, limit, save
        self.ancestry = ancestry
        self.owners: dict[str, OwnerName] = {  # by the name of each workload's slice
            name: owner
            for request in ancestry.plan.requests
            for name, owner in zip(request.members, owners_of(request), strict=False)
        }
        self.under_way: dict[str, str] = {}  # by Slice, what it waits for
        self.is_written = False
        self._told: set[str] = set()  # a watch may show these Pods as they were
        self._views: dict[tuple[str, ...], JobsView] = {}  # since the Slices were last read

    def look_again(self, needs: Sequence[SliceTask]) -> None:
        """A stop that is called off must begin anew, if it is ever wanted again."""
        self._views, going = {}, {need.name for need in needs if need.deletes}
        self.under_way = {name: why for name, why in self.under_way.items() if name in going}
        for name, record in self.survey.state.slices.items():
            if name not in going:
                record.emptying_since, record.awaited = None, []

    def objections(self, needs: Sequence[SliceTask]) -> dict[str, Problem]:
        """To the stops that have not begun. Those that share a budget share its allowance."""
        gangs, found = defaultdict(list), dict[str, Problem]()
        for need in (need for need in needs if need.stops and self.is_served(need)):
            gangs[need.slice.partition("/")[0]].append(need)
        spent, records = Counter[Budget](), self.survey.state.slices
        for members in gangs.values():
            if any(records[need.name].emptying_since is not None for need in members):
                continue
            view = self._view(_EVERY_NAMESPACE)
            pods = (pod for need in members for pod in self._pods(view, need))
            if why := view.budget_against(pods, spent):
                found |= {need.name: kept_for(need, why) for need in members}
        return found

    def has_emptied(self, need: SliceTask, permit: Permit) -> bool | Problem:
        """Tells its Pods to go, if they have not been told."""
        owner, record = self.owners.get(need.slice), self.survey.state.slices[need.name]
        if not (self.is_served(need) and (need.stops or owner)):
            return True
        # The Pods of a repair are its owner's, so a list of its namespace is a whole one.
        scope = (owner.namespace,) if owner and not need.stops else _EVERY_NAMESPACE
        if record.emptying_since is None:
            pods = self._pods(self._view(scope), need)
            record.emptying_since, record.awaited = self.survey.now, [pod.uid for pod in pods]
            self.save()
        for view in (self._view(scope if scope in self._views else ()), None):
            if (found := self._empty(view or self._view(scope), need, permit)) is not True:
                return found
        return True

    def clear_leftovers(self, need: SliceTask, permit: Permit) -> None:
        """Of a workload whose Slice somebody else has deleted, so that it restarts whole."""
        if need.pod.serves_workloads and (owner := self.owners.get(need.slice)):
            view = self._view(())
            if any(not pod.is_ending for pod in view.let_onto(owner.namespace, need.name)):
                self._remove(self._pods(self._view((owner.namespace,)), need), need, permit)

    def _empty(self, view: JobsView, need: SliceTask, permit: Permit) -> bool | Problem:
        record, pods = self.survey.state.slices[need.name], self._pods(view, need)
        if refused := self._remove(pods, need, permit):
            return refused
        awaited = set(record.awaited)
        left = sum(p.uid in awaited and bool(p.node) and not view.is_dead(p) for p in pods)
        limit = self.limit if need.stops else min(self.limit, _SECONDS_FOR_THE_DEAD)
        if left and 0 <= self.survey.now - (record.emptying_since or 0) < limit:
            self.under_way[need.name] = f"it waits for {counted(left, 'Pod')} to end"
            return False
        return True

    def _remove(self, pods: Sequence[KubePod], need: SliceTask, permit: Permit) -> Problem | None:
        staying = [pod for pod in pods if not pod.is_ending and pod.uid not in self._told]
        uid = need.report.uid if need.report else ""
        self.is_written |= bool(staying)
        faults = self.cluster().each(
            lambda pod: self.cluster().remove(pod, permit, uid, evicts=need.stops), staying
        )
        self._told.update(pod.uid for pod in staying if pod not in faults)
        return next(
            (kept_for(need, f"Pod {p.name} stays, as {e}") for p, e in faults.items()), None
        )

    def _pods(self, view: JobsView, need: SliceTask) -> list[KubePod]:
        """A repair takes its own job's, an end all that are there for TPUs, and a stop all."""
        owner = self.owners.get(need.slice)
        pods = view.let_onto(owner.namespace, need.name) if owner else []
        if need.stops and need.report:
            there = view.on_slice(need.name, need.report.partitions)
            pods += [pod for pod in there if pod.selector] if self._has_finished(need) else there
        return list({pod.uid: pod for pod in pods if not pod.is_gated}.values())

    def _has_finished(self, need: SliceTask) -> bool:
        placed_by = self.survey.state.slices[need.name].placed_by
        events = self.ancestry.events_since(need.slice, placed_by)
        return any(event.event == EventKind.FINISHED for event in events)

    def is_served(self, need: SliceTask) -> bool:
        home = self.survey.home(need.report) if need.report else None
        return (home or need.pod).serves_workloads

    def _view(self, fresh: tuple[str, ...]) -> JobsView:
        if fresh not in self._views:
            self._views[fresh] = self.cluster().jobs(fresh)
        return self._views[fresh]


def kept_for(need: SliceTask, why: str) -> Problem:
    message = f"{need.slice} keeps its Slice, as {why}; what needs its cubes waits"
    return Problem("budget", message, pod=need.pod.name, slice=need.slice)
