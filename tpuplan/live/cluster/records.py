"""A cluster's state beside the plan's history."""

from collections.abc import Iterable, Sequence

from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.live.cluster.survey import ClusterSurvey, Planned, is_as_planned
from tpuplan.live.lineage import follows, old_checkout
from tpuplan.model.applied import ClusterState, SliceRecord
from tpuplan.model.fleet import Pod
from tpuplan.model.holding import partitions_of, resource_name
from tpuplan.model.manager import Phase, Reported
from tpuplan.model.problem import Problem


def objection_to(
    ancestry: Ancestry, state: ClusterState, planned: Planned, pod: Pod
) -> Problem | None:
    """Unless the plan follows the last one applied, or gives the cluster just what runs there."""
    if follows(ancestry, state.lineage):
        return None
    broken = {name for name, (_, placed) in planned.items() if None in placed.cubes}
    wanted = {n: list(partitions_of(its[1])) for n, its in planned.items() if n not in broken}
    there = {n: r for n, r in state.slices.items() if n not in broken and r.phase != Phase.LEAVING}
    stops = [record for name, record in there.items() if wanted.get(name) != record.partitions]
    if not stops and wanted.keys() == there.keys():
        return None
    return old_checkout(stops[0].pod if stops else pod.name, [r.slice for r in stops if r.uid])


def claim_the_last_apply(
    survey: ClusterSurvey, ancestry: Ancestry, reports: Sequence[Reported]
) -> None:
    """With no state, a pod's Slices are ours if they are just what the last `apply` left."""
    state = survey.state
    for pod in survey.pods if state.lineage.digest is None and not state.slices else ():
        last = ancestry.last_apply(pod.name)
        slices = ancestry.slices_after(last.link) if last else None
        if not last or not slices:
            continue
        left = {resource_name(pod, s): s for s in slices if s.pod == pod.name and not s.paused_for}
        broken = {name for name, placed in left.items() if None in placed.cubes}
        there = {
            report.name: report
            for report in reports
            if survey.is_ours(report) and any(map(pod.partition, report.partitions))
            if report.phase is not Phase.LEAVING
        }
        if there.keys() | broken == left.keys() and all(
            name in broken or is_as_planned(report, left[name]) for name, report in there.items()
        ):
            for name, report in there.items():
                placed = left[name]
                state.slices[name] = SliceRecord(
                    placed.name,
                    pod.name,
                    list(report.partitions),
                    report.uid,
                    owner=placed.request.owner,
                    protected=placed.request.protected,
                    placed_by=ancestry.placed_by(placed.name, last.link),
                    was_ready=report.is_alive,
                )


def note_terms(
    survey: ClusterSurvey, ancestry: Ancestry, names: Iterable[str] | None = None
) -> None:
    """For the Slices that are where the plan has them."""
    for name in survey.planned if names is None else names:
        placed, record = survey.planned[name][1], survey.state.slices.get(name)
        report = survey.reports.get(name)
        is_there = not report or is_as_planned(report, placed)
        if record and is_there and record.partitions == list(partitions_of(placed)):
            record.owner, record.protected = placed.request.owner, placed.request.protected
            record.placed_by = ancestry.placed_by(placed.name)
