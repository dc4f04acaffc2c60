"""Which circuits that are already there are ours, when the state does not have them."""

from collections.abc import Iterable, Iterator, Sequence

from tpuplan.fabric.digests import seal_of
from tpuplan.fabric.programs import wire
from tpuplan.live.switches.records import running_from
from tpuplan.live.switches.survey import PodSurvey
from tpuplan.model.circuit import Pair
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Slice
from tpuplan.text.names import fold
from tpuplan.topology.cube import WHOLE_CUBE

Circuits = dict[str, set[Pair]]  # by switch


def foreign_digest(foreign: Circuits) -> str | None:
    circuits = sorted((switch, *pair) for switch, pairs in foreign.items() for pair in pairs)
    return seal_of(circuits) if circuits else None


def make_claims(survey: PodSurvey, *, take_over: bool) -> None:
    state, switches = survey.state, survey.records.switches
    if state.lineage.digest is None and not state.slices and not any(survey.owned.values()):
        if not _claim_the_last_apply(survey, presumes=True):
            _doubt(survey)
    elif state.settled is None and survey.records.follows and not _has_run_a_torus(survey):
        _claim_the_last_apply(survey, presumes=False)  # the first reading may have been false
    if take_over:
        for placed, circuits in _explained(survey, {s: its.doubted for s, its in switches.items()}):
            _claim(survey, placed, circuits, placed_by=None)
        for record in switches.values():
            record.doubted = set()
    _claim_lookalikes(survey, take_over=take_over)


def _claim_the_last_apply(survey: PodSurvey, *, presumes: bool) -> bool:
    """Only if the switches hold just what it left. It `presumes` that unseen slices run."""
    ancestry = survey.records.ancestry
    last = ancestry.last_apply(survey.pod.name)
    every = ancestry.slices_after(last.link) if last else None
    if not last or every is None:
        return False
    slices = [placed for placed in every if fold(placed.pod) == fold(survey.pod.name)]
    wired = dict(zip(slices, _circuits_of(survey, slices), strict=True))
    left = {s.name: set().union(*(c.get(s.name, ()) for c in wired.values())) for s in survey.known}
    rest = {s.name: set(s.table.pairs - left[s.name]) for s in survey.known}
    is_as_left = all(left[s.name] <= s.table.pairs for s in survey.known)
    is_as_left &= foreign_digest(rest) in (None, last.foreign)
    for placed, circuits in wired.items():
        placed_by = ancestry.placed_by(placed.name, last.link)
        if is_as_left and any(pairs - survey.owned[s].keys() for s, pairs in circuits.items()):
            _claim(survey, placed, circuits, placed_by)
            survey.is_rebuilt = True
        elif presumes and (
            not placed.shape.is_whole_cubes or _has_vanished(survey, placed, circuits)
        ):
            _claim(survey, placed, {}, placed_by)  # nothing shows that it has ended
    return is_as_left


def _has_run_a_torus(survey: PodSurvey) -> bool:
    return any(its.was_ready and its.mask == WHOLE_CUBE for its in survey.state.slices.values())


def _has_vanished(survey: PodSurvey, placed: Slice, circuits: Circuits) -> bool:
    """The plan has taken it away, and no switch reads anything for it, which may be false."""
    now = survey.records.planned.get(fold(placed.name))
    is_seen = any(circuits.get(s.name, set()) & s.table.pairs for s in survey.known)
    return not is_seen and not (now and now.spot == placed.spot)


def _doubt(survey: PodSurvey) -> None:
    """Where this history has been applied, any circuit may be its own. Elsewhere, those it had."""
    unwanted = {s.name: set(s.table.pairs.difference(survey.wanted[s.name])) for s in survey.known}
    was_applied = survey.records.ancestry.last_apply(survey.pod.name)
    found = [unwanted] if was_applied else [its for _, its in _explained(survey, unwanted)]
    for circuits in found:
        for switch, pairs in circuits.items():
            survey.records.switches[switch].doubted |= pairs & unwanted[switch]


def _explained(survey: PodSurvey, strays: Circuits) -> Iterator[tuple[Slice, Circuits]]:
    """The former slices that most of their circuits are still there for, with those circuits."""
    ports = {port for pairs in strays.values() for pair in pairs for port in pair}
    seen: set[object] = set()
    for placed in survey.records.ancestry.former if ports else ():
        is_here = fold(placed.pod) == fold(survey.pod.name) and placed.shape.is_whole_cubes
        if not is_here or not seen.isdisjoint([placed.spot, fold(placed.name), *placed.held]):
            continue
        seen.add(placed.spot)
        (had,) = _circuits_of(survey, [placed])
        there = {s.name: had.get(s.name, set()) & s.table.pairs for s in survey.known}
        is_most = 2 * _count(there.values()) > _count(had.values())
        if is_most and any(pairs & strays[switch] for switch, pairs in there.items()):
            seen |= {fold(placed.name), *placed.held}
            yield placed, there


def _claim_lookalikes(survey: PodSurvey, *, take_over: bool) -> None:
    """Wanted circuits are ours if their slice is being adopted, or runs there already."""
    found: dict[str, Circuits] = {}
    for switch in survey.known:
        for pair in survey.difference(switch).lookalikes:
            circuits = found.setdefault(survey.wanted[switch.name][pair], {})
            circuits.setdefault(switch.name, set()).add(pair)
    if not found:
        return
    leaving, unlit = survey.records.leaving(), survey.unlit()
    for placed in (placed for placed in survey.slices if placed.name in found):
        running = survey.state.slices.get(fold(placed.name))
        pins = {fold(pin.rpartition("/")[2]) for pin in placed.request.cubes}
        is_adopted = not running and pins.issuperset(map(fold, placed.held))
        if take_over or is_adopted or (running and running.was_ready and running not in leaving):
            placed_by = survey.records.ancestry.placed_by(placed.name)
            was_ready = placed.name not in unlit  # its job runs, and must not be launched again
            _claim(survey, placed, found[placed.name], placed_by, was_ready=was_ready)


def _claim(
    survey: PodSurvey,
    placed: Slice,
    circuits: Circuits,
    placed_by: str | None,
    *,
    was_ready: bool = True,
) -> None:
    survey.records.claim(circuits, placed.name)
    if placed.can_run:
        running = running_from(placed, placed_by, was_ready=was_ready)
        survey.state.slices.setdefault(fold(placed.name), running)


def _circuits_of(survey: PodSurvey, slices: Sequence[Slice]) -> list[Circuits]:
    """A slice on a cube that the fleet no longer has by that name has none."""
    pod = survey.pod
    known = [s for s in slices if s.pod == pod.name and all(c in pod.ports for c in s.held)]
    found: dict[str, Circuits] = {placed.name: {} for placed in slices}
    for switch, table in wire(Fleet((pod,)), known)[pod.name].items():
        for north, south, name in table:
            found[name].setdefault(switch, set()).add((north, south))
    return list(found.values())


def _count(groups: Iterable[set[Pair]]) -> int:
    return sum(map(len, groups))
