"""How a cluster stands, in the terms of `apply` and `drift`."""

from collections.abc import Collection, Iterator, Sequence

from tpuplan.live.cluster.survey import ClusterSurvey
from tpuplan.live.cluster.task import Action, SliceTask
from tpuplan.model.problem import Problem
from tpuplan.results.applied import Applied, ResourceReport, SliceReport
from tpuplan.text.words import listed

# These name the slice.
_OF_THE_GATE = "before-stop", "no-permit", "not-confirmed", "protected", "budget"


def resource_report(need: SliceTask, *, written: bool = False) -> ResourceReport:
    return ResourceReport(
        need.pod.name, need.name, need.slice, need.action.value, need.reason, written
    )


def cluster_report(
    survey: ClusterSurvey,
    first: Sequence[SliceTask],
    now: Sequence[SliceTask],
    written: Collection[str],
) -> Applied:
    why = {need.name: _hindrance(survey, need) for need in now}
    touched = {need.name for need in first if need.creates or need.action is Action.WAIT}
    ours = {name: its for name, its in survey.planned.items() if its[0].name in survey.chosen}
    broken = {name: "it is broken" for name, (_, placed) in ours.items() if None in placed.cubes}
    why |= broken
    return Applied(
        slices=tuple(
            SliceReport(
                placed.name,
                pod.name,
                name not in why,
                why.get(name),
                name in touched,
                name in touched,
            )
            for name, (pod, placed) in ours.items()
        ),
        matches=not now,
        has_broken=bool(broken),
        resources=tuple(resource_report(need, written=need.name in written) for need in first),
        is_pending=any(need.code in ("not-active", "backing-off") for need in now),
        clusters=tuple({pod.cluster.context for pod in survey.pods if pod.cluster}),
    )


def unmet(
    survey: ClusterSurvey, needs: Sequence[SliceTask], *, has_tried: bool
) -> Iterator[Problem]:
    for need in needs:
        if has_tried or need.action is Action.BLOCKED:
            later = "" if need.action is Action.BLOCKED else "; it is left for the next run"
            message = f"{need.slice}: {_hindrance(survey, need)}{later}"
            message = message.removeprefix(f"{need.slice}: " * (need.code in _OF_THE_GATE))
            yield Problem(need.code, message, pod=need.pod.name, slice=need.slice)


def _hindrance(survey: ClusterSurvey, need: SliceTask) -> str:
    if need.action is Action.CREATE and (others := survey.in_the_way(need.name)):
        return f"it waits for {listed(report.name for report in others)} to be taken down"
    return need.reason
