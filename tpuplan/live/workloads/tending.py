"""All that one `apply` does about a cluster's Pods. Without `workloads`, that is nothing."""

from collections.abc import Callable, Iterator, Sequence

from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke.cluster import Cluster
from tpuplan.live.cluster.survey import ClusterSurvey
from tpuplan.live.cluster.task import SliceTask
from tpuplan.live.workloads.emptying import Emptying, kept_for
from tpuplan.live.workloads.starting import PodStart, Starting
from tpuplan.model.permit import Permit
from tpuplan.model.problem import Problem
from tpuplan.results.applied import ResourceReport


class Tending:
    """Pods that cannot be read hold up the stops and the starts, and no other work."""

    def __init__(
        self,
        cluster: Callable[[], Cluster],
        survey: ClusterSurvey,
        ancestry: Ancestry,
        limit: float,
        save: Callable[[], None],
    ) -> None:
        self.survey = survey
        self._emptying = Emptying(cluster, survey, ancestry, limit, save)
        self._starting = Starting(cluster, survey, ancestry.plan)
        self.kept: dict[str, Problem] = {}  # the Slices that may not go in this run
        self._due: list[PodStart] = []
        self._unread: list[Problem] = []

    @property
    def is_written(self) -> bool:
        return self._emptying.is_written or self._starting.is_written

    @property
    def has_starts(self) -> bool:
        return bool(self._due)

    @property
    def waits_for_labels(self) -> bool:
        return bool(self._due and self._starting.unlabelled)

    @property
    def waits(self) -> dict[str, str]:
        """By Slice, in words, for those whose Pods are ending."""
        return self._emptying.under_way

    @property
    def problems(self) -> list[Problem]:
        found = [*self._unread, *self._starting.problems.values()]
        for name in sorted(self._starting.unlabelled) if self._due else ():
            pod, placed = self.survey.planned[name]
            message = (
                f"{placed.name}: its Pods wait until its own nodes alone have its Slice's label"
            )
            found.append(Problem("not-active", message, pod=pod.name, slice=placed.name))
        return found

    def look(self, needs: Sequence[SliceTask], *, is_first: bool = True) -> None:
        """After each read of the Slices. The budgets are asked once, before any hook runs."""
        self._emptying.look_again(needs)
        self._due, self._unread = [], []
        try:
            self.kept |= self._emptying.objections(needs) if is_first else {}
            self._due = self._starting.due(needs)
        except CallFailed as error:
            self._unread = [Problem("cluster-unreadable", f"its Pods cannot be read: {error}")]
            stops = (need for need in needs if need.stops and self._emptying.is_served(need))
            self.kept |= {n.name: kept_for(n, "its Pods cannot be read") for n in stops if is_first}

    def has_emptied(self, need: SliceTask, permit: Permit) -> bool:
        if isinstance(found := self._emptying.has_emptied(need, permit), Problem):
            self.kept[need.name] = found
        if found is not False:
            self.waits.pop(need.name, None)
        return found is True

    def clear_leftovers(self, need: SliceTask, permit: Permit) -> None:
        self._emptying.clear_leftovers(need, permit)

    def start(self) -> bool:
        return self.has_starts and self._starting.step(self._due)

    def reports(self) -> Iterator[ResourceReport]:
        return self._starting.reports(self._due)
