"""What the live clusters hold, for the commands that only look."""

import threading
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke.cluster import Cluster
from tpuplan.integrations.gke.observation import ClusterView
from tpuplan.live.cluster.report import resource_report
from tpuplan.live.cluster.survey import ClusterSurvey
from tpuplan.model.applied import ClusterState
from tpuplan.model.control import ClusterControl
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.manager import DEFAULT_OWNER, Reported
from tpuplan.model.observation import Observation
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, refusal
from tpuplan.results.applied import ResourceReport
from tpuplan.text.bad_value import BadValue


def by_context(pods: Iterable[Pod]) -> dict[str, list[Pod]]:
    groups = defaultdict(list)
    for pod in pods:
        if pod.cluster:
            groups[pod.cluster.context].append(pod)
    return dict(groups)


def unreadable(context: str, error: Exception) -> Problem:
    return Problem("cluster-unreadable", f"the cluster {context} cannot be read: {error}")


class Clusters:
    """The connections that are open, by context. With `ring`, they watch too."""

    def __init__(self, ring: Callable[[str], None] | None = None) -> None:
        self.ring, self._lock = ring, threading.Lock()
        self._open: dict[str, Cluster] = {}

    def get(self, context: str) -> Cluster:
        with self._lock:
            if context not in self._open:
                self._open[context] = Cluster(context, self.ring and partial(self.ring, context))
            return self._open[context]

    @contextmanager
    def reading(self, context: str) -> Iterator[Cluster]:
        try:
            yield self.get(context)
        except (CallFailed, BadValue) as error:
            raise TpuplanError([unreadable(context, error)]) from None

    def close(self, *, but: Collection[str] = ()) -> None:
        with self._lock:
            for context in self._open.keys() - set(but):
                self._open.pop(context).close()


def observe_cluster(
    fleet: Fleet,
    context: str,
    clusters: Clusters,
    tolerate: Sequence[str] = (),
    *,
    workloads: bool = False,
) -> Observation:
    """Its pods are those that name it, and those with no `control` that it turns out to have."""
    named = by_context(fleet.pods).get(context, [])
    view = ClusterView(fleet, named, tolerate)
    with clusters.reading(context) as cluster:
        nodes, reports = cluster.nodes_and_slices()
        for node in nodes:
            view.add(node)
        view.expect_slices().update((report.name, report) for report in reports)
        pods = filter(None, map(fleet.pod, dict.fromkeys(view.pod_names().values())))
        found = [pod for pod in pods if not any(pod is its for its in named)]
        view.pods = [*named, *found]
        seen = view.observation()
    if taken := next((pod for pod in found if pod.is_controlled), None):
        message = f"pod {taken.name} is in the cluster {context}, but has another `control`"
        raise refusal("conflict", f"{message}; mend that, or name its own context")
    # A pod that is new serves workloads if all the others do.
    serves = workloads or (bool(named) and all(pod.serves_workloads for pod in named))
    for entry in seen.pods.values():
        entry.cluster = ClusterControl(context, named[0].owner if named else DEFAULT_OWNER, serves)
    return seen


def read_slices(context: str) -> list[Reported]:
    with closing(Clusters()) as clusters, clusters.reading(context) as cluster:
        return cluster.slices()


def differences(fleet: Fleet, plan: Plan) -> tuple[list[ResourceReport], list[Problem]]:
    """Each Slice that is not as planned and active, and why any cluster could not be read."""
    found: list[ResourceReport] = []
    problems: list[Problem] = []
    for context, pods in by_context(fleet.pods).items():
        survey = ClusterSurvey(fleet, plan, pods, ClusterState("", "", context), trusts=True)
        try:
            survey.see(read_slices(context), 0)
        except TpuplanError as error:
            problems += error.problems
        else:
            found += map(resource_report, survey.needs())
    return found, problems
