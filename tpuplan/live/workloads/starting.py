"""Letting a workload's gated Pods onto its Slice."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from tpuplan.integrations.gke.asking import ask_of, selector_for
from tpuplan.integrations.gke.cluster import Cluster
from tpuplan.integrations.gke.jobs import JobsView
from tpuplan.integrations.gke.pods import KubePod
from tpuplan.live.cluster.survey import ClusterSurvey
from tpuplan.live.cluster.task import SliceTask
from tpuplan.live.workloads.demand import owners_of
from tpuplan.model.holding import partitions_of
from tpuplan.model.plan import Plan, by_request
from tpuplan.model.problem import Problem
from tpuplan.results.applied import ResourceReport
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import counted

_IN_ONE_STEP = 256  # so that one large job holds up no repair


class PodStart(NamedTuple):
    name: str  # of its Slice
    pod: KubePod


class Starting:
    def __init__(self, cluster: Callable[[], Cluster], survey: ClusterSurvey, plan: Plan) -> None:
        self.cluster, self.survey = cluster, survey
        names = {placed.name: name for name, (_, placed) in survey.planned.items()}
        gangs = by_request(placed for placed in plan.slices if placed.request.workload).values()
        self.gangs = [
            [names[placed.name] for placed in members]
            for members in gangs
            if all(placed.name in names and placed.can_run for placed in members)
        ]
        self.unlabelled: set[str] = set()
        self.problems: dict[str, Problem] = {}
        self._tried: set[str] = set()  # a watch may show these Pods as they were
        self._started = Counter[str]()

    @property
    def is_written(self) -> bool:
        return bool(self._started)

    def due(self, needs: Sequence[SliceTask]) -> list[PodStart]:
        """A Slice that needs anything at all, such as a stop, lets in none of its gang's Pods."""
        unready = {need.name for need in needs}
        ready = [
            n for its in self.gangs if self._are_ours(its) and unready.isdisjoint(its) for n in its
        ]
        view = self.cluster().jobs() if ready else None
        return [start for name in ready if view for start in self._waiting(view, name)]

    def step(self, starts: Sequence[PodStart]) -> bool:
        names = dict.fromkeys(start.name for start in starts)
        self.unlabelled = {name for name in names if not self._is_labelled(name)}
        held = {name for its in self.gangs if self.unlabelled.intersection(its) for name in its}
        batch = list(islice((start for start in starts if start.name not in held), _IN_ONE_STEP))
        faults = self.cluster().each(self._let_in, batch)
        if error := next((error for error in faults.values() if not error.is_final), None):
            raise error
        self._tried.update(start.pod.uid for start in batch)
        self._started.update(start.name for start in batch if start not in faults)
        for (name, pod), error in faults.items():
            home, placed = self.survey.planned[name]
            message = f"{placed.name}: the cluster refused to let Pod {pod.name} start; {error}"
            self.problems[name] = Problem(
                "faulty-workload", message, severity="warning", pod=home.name, slice=placed.name
            )
        return bool(batch)

    def reports(self, due: Sequence[PodStart]) -> Iterator[ResourceReport]:
        for name, count in (self._started or Counter(start.name for start in due)).items():
            pod, placed = self.survey.planned[name]
            reason = f"{counted(count, 'Pod')} waited for it"
            yield ResourceReport(pod.name, name, placed.name, "start", reason, self.is_written)

    def _are_ours(self, names: Sequence[str]) -> bool:
        homes = (self.survey.planned[name][0] for name in names)
        return all(pod.name in self.survey.chosen and pod.serves_workloads for pod in homes)

    def _waiting(self, view: JobsView, name: str) -> Iterator[PodStart]:
        placed = self.survey.planned[name][1]
        for pod in view.of_owner(owners_of(placed.request)[placed.number - 1]):
            with suppress(BadValue):  # a faulty one has its Event
                if pod.asks and pod.uid not in self._tried and ask_of(pod).shape == placed.shape:
                    selector_for(pod, placed.shape, name)
                    yield PodStart(name, pod)

    def _is_labelled(self, name: str) -> bool:
        """A node of its earlier Slice may keep the label for a while, and would get a Pod."""
        placed, nodes = self.survey.planned[name][1], self.cluster().nodes_of(name)
        own = set(partitions_of(placed))
        return own <= {p for node in nodes for p in (node.cube, *node.ids)} and not any(
            own.isdisjoint((node.cube, *node.ids)) for node in nodes
        )

    def _let_in(self, start: PodStart) -> None:
        shape = self.survey.planned[start.name][1].shape
        self.cluster().let_in(start.pod, selector_for(start.pod, shape, start.name))
