"""What the live clusters hold, for the commands that only look."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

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


@contextmanager
def connected(context: str) -> Iterator[Cluster]:
    try:
        with closing(Cluster(context)) as cluster:
            yield cluster
    except (CallFailed, BadValue) as error:
        raise TpuplanError([unreadable(context, error)]) from None


def observe_cluster(fleet: Fleet, context: str) -> Observation:
    """Its pods are those that name it, and those with no `control` that it turns out to have."""
    named = by_context(fleet.pods).get(context, [])
    view = ClusterView(fleet, named)
    with connected(context) as cluster:
        cluster.observe(view)
        found = [pod for name in view.seen.pods if (pod := fleet.pod(name)) and pod not in named]
        view.pods = [*named, *found]
        seen = view.observation()
    if taken := next((pod for pod in found if pod.is_controlled), None):
        message = f"pod {taken.name} is in the cluster {context}, but has another `control`"
        raise refusal("conflict", f"{message}; mend that, or name its own context")
    for entry in seen.pods.values():
        entry.cluster = ClusterControl(context, named[0].owner if named else DEFAULT_OWNER)
    return seen


def read_slices(context: str) -> list[Reported]:
    with connected(context) as cluster:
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
