"""What a cluster would lose, put as questions to the gate."""

from collections.abc import Mapping, Sequence

from tpuplan.live.cluster.survey import ClusterSurvey
from tpuplan.live.cluster.task import SliceTask
from tpuplan.live.gate import Cut
from tpuplan.model.manager import Phase
from tpuplan.model.problem import Problem
from tpuplan.text.words import listed


def cut_for(survey: ClusterSurvey, need: SliceTask, *, follows: bool) -> Cut:
    report = need.report
    assert report is not None
    return Cut(
        need.slice,
        need.pod.name,
        frozenset([report.uid]),
        survey.state.slices[need.name].running if need.may_be_running else None,
        stops=True,
        by_plan=follows and not need.is_failure,
        said=f"GKE says that it is {report.state_text}" if report.phase is Phase.FAILED else None,
    )


def held_up(
    survey: ClusterSurvey, needs: Sequence[SliceTask], held: Mapping[str, Problem]
) -> list[SliceTask]:
    """Block the deletions that have no permit, and all that needs their cubes."""
    kept = {n.name: (held[n.name].code, held[n.name].message) for n in needs if n.name in held}
    while kept:
        creating = (need for need in needs if need.creates and need.name not in kept)
        waits = {
            need.name: ("held", f"it waits for {listed(others)} to stop")
            for need in creating
            if (others := [r.name for r in survey.in_the_way(need.name) if r.name in kept])
        }
        if not waits:
            break
        kept |= waits
    return [need.blocked(*kept[need.name]) if need.name in kept else need for need in needs]
