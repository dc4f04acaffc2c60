"""What a placement does to the slices of the plan before it: events, stops and restarts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from tpuplan.model.circuit import SwitchChange
from tpuplan.model.fleet import Fleet
from tpuplan.model.history import Event, EventKind
from tpuplan.model.holding import (
    failed_as,
    foreign_names,
    is_alive,
    own_holders,
    without_made_up_places,
)
from tpuplan.model.maintenance import Address
from tpuplan.model.plan import Plan, Slice, SliceState, SolverReport, Unplaced
from tpuplan.placement.decisions import Decision, Reason, Summary, summaries
from tpuplan.placement.fleet_edits import Carried
from tpuplan.placement.inventory.assess import assessed, faults_of
from tpuplan.placement.inventory.diagnose import is_down
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.results.allocation import RepairReport, Restart, Stop
from tpuplan.results.note import Note
from tpuplan.results.timing import MaintenanceOutlook, Queued
from tpuplan.results.usage import BlockedDrain, PodUsage
from tpuplan.text.names import fold, natural
from tpuplan.text.words import listed

# What these take away is listed among the restarts, and what is freed on purpose is not.
_RESTARTS_EVEN_IF_GONE = (None, "--fresh")


@dataclass(frozen=True)
class Consequences:
    events: tuple[Event, ...]
    stops: tuple[Stop, ...]
    restarts: tuple[Restart, ...]
    freed: tuple[str, ...]
    flags: tuple[tuple[Slice, str], ...]  # each slice that a flag took off its chips


@dataclass(frozen=True)
class Placement:
    slices: tuple[Slice, ...]
    unplaced: tuple[Unplaced, ...]
    still_unplaced: tuple[Unplaced, ...]
    solver: SolverReport
    consequences: Consequences
    released: tuple[str, ...]
    protected: frozenset[str]  # folded names of requests
    blocked_drains: tuple[BlockedDrain, ...]
    notes: tuple[Note, ...]
    usage: tuple[PodUsage, ...]
    repairs: RepairReport | None = None
    placing: SolverReport | None = None
    finished: tuple[Unplaced, ...] = ()
    servicing: tuple[tuple[Address, int], ...] = ()
    switches_out: tuple[Address, ...] = ()
    queue: tuple[Queued, ...] = ()
    maintenance: MaintenanceOutlook = field(default_factory=MaintenanceOutlook)


def final_slices(occupancy: Occupancy, switches_out: Sequence[Address] = ()) -> tuple[Slice, ...]:
    slices = [occupancy.slices[name] for name in sorted(occupancy.slices, key=natural)]
    by_name = {pod.name: pod for pod in occupancy.fleet.with_switches_out(switches_out).pods}
    pods = [by_name[placed.pod] for placed in slices]
    return tuple(map(without_made_up_places, pods, map(assessed, slices, pods)))


def consequences(
    fleet: Fleet,
    previous: Plan,
    carried: Carried,
    new: Sequence[Slice],
    decisions: Sequence[Decision],
) -> Consequences:
    """`carried` has those of the old slices that were kept, under their cubes' present names."""
    recorded = {placed.name: placed for placed in previous.slices}
    old, now = (
        recorded | {s.name: s for s in carried.slices},
        {placed.name: placed for placed in new},
    )
    ours, waited = own_holders(fleet, previous), {fold(entry.name) for entry in previous.waiting}
    told = summaries(decisions)
    events, stops, restarts, freed, flags = [], [], [], [], []
    for name in sorted(old.keys() | now.keys(), key=natural):
        was, placed, step = old.get(name), now.get(name), told.get(name)
        if was is None:
            events.append(_arrival(now[name], step, fold(now[name].request.name) in waited))
            continue
        request = (placed or was).request
        is_taken = not placed or placed.spot != was.spot or _is(step, EventKind.RELEASED)
        is_taken = is_taken or bool(placed and placed.paused_for and not was.paused_for)
        is_resumed = bool(placed and was.paused_for and not placed.paused_for)
        # A slice that ends where it was runs on, unless its circuits were recabled.
        if not (is_taken or is_resumed) and name not in carried.recabled:
            step = None
        pod = fleet.pod(was.pod)
        if pod and not is_taken and (failure := failed_as(pod, was)):
            restarts.append(Restart(name, f"{failure}, and is made again on the same cubes"))
        if not (change := _change(fleet, recorded[name], placed, step)):
            continue
        events.append(Event(name, *change, request.owner, recorded[name]))
        if is_taken and step and step.event is not EventKind.FINISHED:
            # On the terms that it ran under: it is the new ones that stop a slice made strict.
            runs = not (pod and is_down(pod, ours, replace(was, request=recorded[name].request)))
            if runs:
                stops.append(Stop(name, request.priority, change[1], request.owner, step.heir))
            if step.flag and (runs or step.flag != "--heal"):
                flags.append((was, step.flag))
            elif runs and pod and is_down(pod, ours, was):
                flags.append((was, "`resilient: false`"))
        if pod and not (is_taken or is_resumed) and (is_alive(pod, was) or failed_as(pod, was)):
            continue
        if _restarts(was, placed, step):
            restarts.append(Restart(name, change[1]))
        elif not placed and change[0] is not EventKind.FINISHED:
            freed.append(name)
    # An adopted slice ran before the plan knew of it, unless it is known to have waited.
    for found in (d.slice for d in decisions if d.reason is Reason.ADOPTION and d.slice):
        placed, step = now.get(found.name), told.get(found.name)
        is_taken = not placed or placed.spot != found.spot
        if is_taken and step and fold(found.request.name) not in waited:
            terms = found.request
            stops.append(Stop(found.name, terms.priority, step.cause, terms.owner, step.heir))
    events += _no_longer_waiting(previous, told)
    return Consequences(tuple(events), tuple(stops), tuple(restarts), tuple(freed), tuple(flags))


def rewirings(
    previous: Plan, events: Sequence[Event], changes: Sequence[SwitchChange]
) -> Iterator[Event]:
    """An event for each slice that loses a circuit and has none: `apply` takes none without one."""
    told = {event.slice for event in events}
    untold = {placed.name: placed for placed in previous.slices if placed.name not in told}
    switches = defaultdict(list)
    for change in changes if untold else ():
        for name in {circuit.slice for circuit in change.remove} & untold.keys():
            switches[name].append(f"{change.pod}/{change.switch}")
    for name in sorted(switches, key=natural):
        cause = f"its circuits change on {listed(switches[name], 3)}"
        yield Event(name, EventKind.REWIRED, cause, untold[name].request.owner, untold[name])


def _is(step: Summary | None, kind: EventKind) -> bool:
    return step is not None and step.event is kind


def _arrival(placed: Slice, step: Summary | None, waited: bool) -> Event:
    kind = EventKind.ADOPTED if _is(step, EventKind.ADOPTED) else EventKind.PLACED
    why = step.cause if step else "it was waiting, and now fits" if waited else "requested"
    cause = f"{why}; {placed.shape} in {placed.pod}, on {listed(placed.held, 4)}"
    return Event(placed.name, kind, cause, placed.request.owner)


def _change(
    fleet: Fleet, was: Slice, now: Slice | None, step: Summary | None
) -> tuple[EventKind, str] | None:
    if step and now is None:
        is_told = step.event in (EventKind.EVICTED, EventKind.FINISHED)
        return step.event if is_told else EventKind.RELEASED, step.cause
    if now is None:
        raise AssertionError(f"{was.name} is gone, and no reason was recorded")
    if _is(step, EventKind.RELEASED):
        return EventKind.REPLACED, "released and placed again"
    if step and step.event is EventKind.EVICTED:
        return EventKind.MOVED, f"{step.cause}; placed again in {now.pod}, on {listed(now.held, 4)}"
    if step and now.paused_for and not was.paused_for:
        return EventKind.PAUSED, step.cause
    if step:
        return step.event, step.cause
    if (was.state, _gaps(was)) == (now.state, _gaps(now)):
        return None
    pod = fleet.pod(now.pod)
    faults = listed(faults_of(now, pod), 3) if pod else ""
    if now.state is SliceState.BROKEN:
        return EventKind.BROKEN, faults or "all its links are back, but it lacks cubes"
    if was.state is SliceState.BROKEN:
        return EventKind.RESTORED, "it was broken and can run again"
    if now.state is SliceState.OK:
        return EventKind.RESTORED, "all its links are back"
    return EventKind.DEGRADED, faults or "a switch is out for maintenance"


def _gaps(placed: Slice) -> set[tuple[int | None, str]]:
    """Its left-out circuits, by place and not by cube, as a cube may be renamed."""
    places = {cube: place for place, cube in enumerate(placed.cubes)} if placed.left_out else {}
    return {(places.get(fibre.cube), fibre.switch) for fibre in placed.left_out}


def _restarts(was: Slice, now: Slice | None, step: Summary | None) -> bool:
    if now is None:
        is_listed = step is not None and step.flag in _RESTARTS_EVEN_IF_GONE
        return (is_listed and not _is(step, EventKind.FINISHED)) or _is(step, EventKind.EVICTED)
    if now.paused_for:
        return not was.paused_for
    # A broken slice cannot run, so it has nothing to restart.
    return now.state is not SliceState.BROKEN and (bool(step) or was.state is SliceState.BROKEN)


def _no_longer_waiting(previous: Plan, told: Mapping[str, Summary]) -> Iterator[Event]:
    for entry in previous.waiting:
        if (step := told.get(entry.name)) and step.event in (
            EventKind.RELEASED,
            EventKind.FINISHED,
        ):
            yield Event(entry.name, step.event, step.cause, entry.owner)


def lingering(fleet: Fleet, old: Plan, new: Plan) -> tuple[str, ...]:
    holders = {name for pod in fleet.pods for name in pod.holders} - foreign_names(fleet, old)
    holders -= fleet.holder_names(new.names)
    return tuple(sorted(name for name in set(old.names) if fleet.holder_names([name]) & holders))
