"""Which slices can start: all their circuits carry light, and nothing else reaches them."""

from collections.abc import Iterator
from itertools import chain

from tpuplan.live.switches.survey import PodSurvey
from tpuplan.model.applied import Light


def hindrances(survey: PodSurvey) -> dict[str, str]:
    """The first reason why each slice that is not ready is not."""
    reasons = {s.name: f"it is {s.state}" for s in survey.slices if not s.can_run}
    distrusted = [(s.name, survey.distrust) for s in survey.slices if survey.distrust]
    found = _on_known_switches(survey), _on_the_others(survey), _still_running(survey)
    for name, reason in chain(distrusted, *found, _unrecorded(survey)):
        reasons.setdefault(name, reason)
    return reasons


def _still_running(survey: PodSurvey) -> Iterator[tuple[str, str]]:
    for running in survey.records.leaving():
        for name in sorted(survey.records.waiting_for(running)):
            yield name, f"it waits for {running.name} to stop"


def _unrecorded(survey: PodSurvey) -> Iterator[tuple[str, str]]:
    """A job on a slice that has no circuit and no record could be stopped without the gate."""
    state = survey.state
    if state.lineage.is_version_1 and state.lineage.digest == survey.records.ancestry.plan.digest:
        return
    for key, placed in survey.records.planned.items():
        if not placed.shape.is_whole_cubes and key not in state.slices:
            yield placed.name, "it has not been applied"


def _on_known_switches(survey: PodSurvey) -> Iterator[tuple[str, str]]:
    for switch in survey.known:
        found, wanted = survey.difference(switch), survey.wanted[switch.name]
        for pairs, fault in (
            (found.lookalikes, "was made by somebody else"),
            (found.untuned - switch.table.unreported, "has no light"),
            (found.untuned, "is not known to have light"),
            (found.missing, "is missing"),
        ):
            for north, south in sorted(pairs):
                yield wanted[north, south], f"its circuit N{north}-S{south} on {switch} {fault}"
        for north, south in sorted(found.stale | found.in_the_way):
            for name in survey.tenants.on_chips(switch.name, (north, south)):
                yield name, f"the old circuit N{north}-S{south} on {switch} still reaches it"


def _on_the_others(survey: PodSurvey) -> Iterator[tuple[str, str]]:
    """A switch that cannot be asked may still pass light as its record says."""
    known, excused = {s.name for s in survey.known}, survey.skipped | set(survey.pod.switches_down)
    for switch in (name for name in survey.wanted if name not in known):
        wanted, owned, address = (
            survey.wanted[switch],
            survey.owned[switch],
            f"{survey.pod.name}/{switch}",
        )
        for pair in sorted(owned.keys() - wanted.keys()):
            names = survey.tenants.on_chips(switch, pair)
            for name, other in zip(names, reversed(names), strict=True) if len(names) > 1 else ():
                yield name, f"an old circuit on {address} may still join it to {other}"
        for pair, name in wanted.items():
            if switch not in excused:
                yield name, f"{address} cannot be read"
            elif pair not in owned or owned[pair].light is not Light.LIT:
                yield name, f"it needs circuits on {address}, which was skipped"
