"""One allocation from start to end: keep, adopt, repair, place, explain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tpuplan.model.condition import assessed
from tpuplan.model.fleet import Fleet
from tpuplan.model.gke import own_names
from tpuplan.model.names import natural
from tpuplan.model.outcome import Note, Options, Restart
from tpuplan.model.plan import Plan, Slice, SliceState, SolverReport, Unplaced, stopped_slices
from tpuplan.model.request import Request
from tpuplan.model.usage import PodUsage
from tpuplan.placement.census import census
from tpuplan.placement.inheritance import inherit
from tpuplan.placement.making_room import RoomMaker
from tpuplan.placement.occupancy import Occupancy, TwistFinder
from tpuplan.placement.pinning import adopt, names_in_use
from tpuplan.placement.reasons import Explainer
from tpuplan.placement.reconciling import reconcile, slices_named
from tpuplan.placement.recovery import Recovery


@dataclass(frozen=True)
class Placement:
    slices: tuple[Slice, ...]
    unplaced: tuple[Unplaced, ...]
    solver: SolverReport
    restarts: tuple[Restart, ...]
    released: tuple[str, ...]
    notes: tuple[Note, ...]
    usage: tuple[PodUsage, ...]


def place(
    fleet: Fleet,
    requests: Sequence[Request] | None,
    previous: Plan | None,
    options: Options,
    twist_of: TwistFinder,
) -> Placement:
    old = previous.slices if previous else ()
    wishes = reconcile(fleet, () if options.fresh else old, requests, options)
    heritage = inherit(fleet, wishes.kept, previous.pods if previous else ())
    site = Occupancy(fleet, previous.holders if previous else (), twist_of)
    for placed in heritage.slices:
        site.add(placed)
    heal = {s.name for name in options.heal for s in slices_named(name, heritage.slices, "--heal")}

    refused = _adopt_all(site, wishes.new)
    room_maker = RoomMaker(site, options)
    recovery = Recovery(site, room_maker, heal)
    recovery.run()
    if refused:  # a repair may have moved what was in the way
        refused = _adopt_all(site, _waiting(site, wishes.new))
        recovery.run()
    if not options.fresh:
        refused |= names_in_use(fleet, _waiting(site, wishes.new))
    solver = room_maker.place([r for r in wishes.new if not r.cubes and r.name not in refused])
    room_maker.reprieve()
    evicted = list({s.request.name: s.request for s in room_maker.evicted}.values())
    if room_maker.causes:
        # What was lifted may have freed more than its successor took.
        recovery.run()
        waiting = _waiting(site, [*wishes.new, *evicted])
        room_maker.place([r for r in waiting if r.name not in refused], may_disturb=False)

    slices = tuple(
        assessed(site.slices[name], site.spaces[site.slices[name].pod].pod)
        for name in sorted(site.slices, key=natural)
    )
    usage = census(site)
    unplaced = _unplaced(site, usage, [*wishes.new, *evicted], refused, room_maker.causes)
    causes = heritage.recabled | recovery.causes | room_maker.causes
    if options.fresh:
        causes = dict.fromkeys(stopped_slices(old, slices), "--fresh starts over")
    return Placement(
        slices,
        unplaced,
        solver,
        _restarts(old, slices, causes, wishes.released),
        tuple(wishes.released),
        (*recovery.notes(slices), *heritage.notes, *wishes.notes),
        tuple(usage.values()),
    )


def _waiting(site: Occupancy, requests: Sequence[Request]) -> list[Request]:
    return [request for request in requests if request.members[0] not in site.slices]


def _adopt_all(site: Occupancy, requests: Sequence[Request]) -> dict[str, str]:
    pinned = [request for request in requests if request.cubes]
    refused = {}
    for request in sorted(
        pinned, key=lambda r: (-r.priority, r.origin is None, -r.shape.chips, natural(r.name))
    ):
        if reason := adopt(site, request):
            refused[request.name] = reason
        else:
            site.claim(own_names(request.members))
    return refused


def _unplaced(
    site: Occupancy,
    usage: Mapping[str, PodUsage],
    requests: Sequence[Request],
    refused: Mapping[str, str],
    causes: Mapping[str, str],
) -> tuple[Unplaced, ...]:
    explainer = Explainer(site, usage)
    unplaced = []
    waiting = {request.name: request for request in _waiting(site, requests)}
    for request in sorted(waiting.values(), key=lambda r: (-r.priority, natural(r.name))):
        reason = refused.get(request.name) or explainer.reason(request)
        cause = causes.get(request.members[0])
        unplaced.append(Unplaced(request.name, f"{cause}; {reason}" if cause else reason))
    return tuple(unplaced)


def _restarts(
    old: Sequence[Slice], new: Sequence[Slice], causes: Mapping[str, str], released: Sequence[str]
) -> tuple[Restart, ...]:
    causes = dict(causes)
    was_broken = {placed.name for placed in old if placed.state is SliceState.BROKEN}
    for placed in new:
        if placed.state is SliceState.BROKEN:  # it cannot run, so it has nothing to restart
            causes.pop(placed.name, None)
        elif placed.name in released:
            causes[placed.name] = "released and placed again"
        elif placed.name in was_broken:
            causes.setdefault(placed.name, "it was broken and can run again")
    return tuple(Restart(name, causes[name]) for name in sorted(causes, key=natural))
