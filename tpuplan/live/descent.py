"""Whether a change that is not yet written could then be applied. It connects to nothing."""

from collections.abc import Iterator, Sequence

from tpuplan.files.plan.chain import Chain
from tpuplan.files.plan.history_changes import change_data
from tpuplan.files.state.clusters import read_cluster
from tpuplan.files.state.store import StateStore
from tpuplan.live.cluster.records import objection_to
from tpuplan.live.cluster.survey import planned_in
from tpuplan.live.lineage import follows, old_checkout
from tpuplan.live.switches.binding import bind
from tpuplan.live.switches.records import PodRecords
from tpuplan.model.fleet import Pod
from tpuplan.model.problem import Problem
from tpuplan.results.allocation import Allocation


def objections(
    allocation: Allocation, chain: Chain, states: StateStore, pods: Sequence[Pod]
) -> Iterator[Problem]:
    fleet, plan = allocation.fleet, allocation.plan
    line = change_data(allocation, allocation.previous)
    ancestry = chain.ancestry(plan, None, is_rehearsal=fleet.rehearsal, unwritten=line)
    for pod in (p for p in pods if p.control and not follows(ancestry, states.lineage(p.control))):
        state, mixed_up = bind(states, fleet, plan, pod)
        records = PodRecords(pod, state, ancestry)
        if not mixed_up and not records.follows and not records.is_just_what_runs():
            yield old_checkout(pod.name, [running.name for running in records.leaving()])
    for cluster, pod in {pod.cluster: pod for pod in pods if pod.cluster}.items():
        record = read_cluster(states.path, cluster.context)
        if problem := objection_to(ancestry, record, planned_in(fleet, plan, pod), pod):
            yield problem
