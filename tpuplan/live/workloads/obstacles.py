"""What a cluster's Pods put in the way: disruption budgets, and Pods that will never end."""

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence

from tpuplan.integrations.gke.jobs import JobsView
from tpuplan.live.workloads.demand import owners_of
from tpuplan.model.fleet import Pod
from tpuplan.model.holding import partitions_of, resource_name
from tpuplan.model.plan import Plan, by_request
from tpuplan.model.problem import Problem

_OUT_OF_SERVICE = "node.kubernetes.io/out-of-service"


def budgeted(view: JobsView | None, pods: Sequence[Pod], plan: Plan) -> dict[str, str]:
    """The slices that may not be stopped, and why. A gang goes whole, or not at all."""
    homes, found = {pod.name: pod for pod in pods}, dict[str, str]()
    for members in by_request(s for s in plan.slices if s.pod in homes and s.can_run).values():
        why: str | None = "its Pods cannot be read"
        if view:
            places = ((resource_name(homes[s.pod], s), partitions_of(s)) for s in members)
            its = (pod for place in places for pod in view.on_slice(*place))
            why = view.budget_against(its, Counter()) if view.budgets else None
        found |= {placed.name: why for placed in members if why}
    return found


def dead_nodes(view: JobsView, context: str, plan: Plan) -> Iterator[Problem]:
    for request in (r for r in plan.requests if r.workload and r.workload.context == context):
        owners = (view.owners.get(name) for name in owners_of(request))
        patient = (o for o in owners if o and o.waits_for_dead_pods and not o.ending)
        pods = (pod for owner in patient for pod in view.of_owner(owner.name) if pod.is_ending)
        nodes = {view.nodes.get(pod.node) for pod in pods if view.is_dead(pod)}
        if names := sorted(n.name for n in nodes if n and _OUT_OF_SERVICE not in n.taints):
            words = "kubectl", "taint", "nodes", *names, f"{_OUT_OF_SERVICE}=nodeshutdown:NoExecute"
            message = (
                f"{request.name} cannot restart, as it replaces no Pod that a dead node has not "
                f"ended. If the machine is really down, run `{shlex.join(words)}`"
            )
            yield Problem("dead-node", message, slice=request.name)
