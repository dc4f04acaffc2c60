"""Which slices can start: all their circuits carry light, and nothing else reaches them."""

from collections.abc import Iterator

from tpuplan.live.switches.survey import PodSurvey
from tpuplan.model.plan import SliceState


def hindrances(survey: PodSurvey) -> dict[str, str]:
    """The first reason why each slice that is not ready is not."""
    reasons = {s.name: "it is broken" for s in survey.slices if s.state is SliceState.BROKEN}
    for name, reason in (*_on_known_switches(survey), *_on_the_others(survey)):
        reasons.setdefault(name, reason)
    return reasons


def _on_known_switches(survey: PodSurvey) -> Iterator[tuple[str, str]]:
    for switch in survey.known:
        found, wanted = survey.difference(switch), survey.wanted[switch.name]
        for pairs, fault in ((found.untuned, "has no light"), (found.missing, "is missing")):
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
            elif pair not in owned or not owned[pair].was_lit:
                yield name, f"it needs circuits on {address}, which was skipped"
