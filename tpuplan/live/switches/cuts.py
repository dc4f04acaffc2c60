"""What a pod's switches would lose, put as questions to the gate."""

from collections.abc import Iterable, Iterator

from tpuplan.fabric.drift import NO_SLICE
from tpuplan.live.gate import Cut
from tpuplan.live.switches.survey import PodSurvey
from tpuplan.live.switches.switch import LiveSwitch
from tpuplan.model.applied import Light, Running
from tpuplan.model.circuit import Pair
from tpuplan.text.names import fold, natural


def planned_cuts(survey: PodSurvey) -> list[Cut]:
    """One for each slice that goes down or loses circuits, and for what nothing runs on."""
    records, pod = survey.records, survey.pod
    taken, leaving = records.taken(), {fold(running.name) for running in records.leaving()}
    read, down = {switch.name for switch in survey.known}, _not_running(survey)
    cuts = []
    for key in sorted(leaving | taken.keys(), key=natural):
        running, circuits = survey.state.slices.get(key), taken.get(key, [])
        name = running.name if running else survey.owned[circuits[0][0]][circuits[0][1]].slice
        stale = [(s, pair) for s, pair in circuits if s in read and pair not in survey.wanted[s]]
        cuts.append(
            Cut(
                name,
                pod.name,
                _covers(survey, stale),
                None if key in down else running,
                stops=key in leaving,
                by_plan=records.follows,
                on_failed_part=bool(running and _has_dead_chips(survey, running)),
            )
        )
    freed, foreign = [], []
    for switch in survey.known:
        found, owned = survey.difference(switch), survey.owned[switch.name]
        freed += [(switch.name, pair) for pair in found.stale if owned[pair].is_freed]
        foreign += [(switch.name, pair) for pair in found.in_the_way]
    cuts += [Cut(NO_SLICE, pod.name, _covers(survey, freed))] * bool(freed)
    cuts += [Cut(NO_SLICE, pod.name, _covers(survey, foreign), is_foreign=True)] * bool(foreign)
    return cuts


def single_cuts(survey: PodSurvey, switch: LiveSwitch, pairs: Iterable[Pair]) -> Iterator[Cut]:
    """One for each of our circuits that is to be removed though the plan wants it."""
    table = switch.table
    for pair in sorted(pairs):
        if owned := survey.owned[switch.name].get(pair):
            running = survey.state.slices.get(fold(owned.slice))
            is_new = owned.light is Light.NEVER and not (running and running.was_ready)
            word = None if pair in table.unreported else table.untuned.get(pair)
            yield Cut(
                owned.slice,
                survey.pod.name,
                _covers(survey, [(switch.name, pair)]),
                None if is_new else running,
                said=word and f"{switch} says that it is {word}",
            )


def _not_running(survey: PodSurvey) -> set[str]:
    """The slices that an earlier run has begun to take down, or never finished making."""
    unsure = {k for k, its in survey.state.slices.items() if its.is_stopping or not its.was_ready}
    found = set()
    for switch in survey.known if unsure else ():
        table = switch.table
        may_be_lit = table.lit | table.unreported
        found |= {
            fold(owned.slice)
            for pair, owned in survey.owned[switch.name].items()
            if pair not in may_be_lit and not owned.is_freed
        }
    return found & unsure


def _covers(survey: PodSurvey, circuits: Iterable[tuple[str, Pair]]) -> frozenset[tuple[str, Pair]]:
    return frozenset((survey.records.urls[switch], pair) for switch, pair in circuits)


def _has_dead_chips(survey: PodSurvey, running: Running) -> bool:
    return any(survey.pod.dead_chips(cube) & running.mask for cube in running.cubes)
