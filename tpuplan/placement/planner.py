"""One allocation from start to end: keep, adopt, repair, place, explain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import (
    Plan,
    Slice,
    SliceState,
    SolverReport,
    Unplaced,
    slices_named,
    stopped_slices,
)
from tpuplan.model.request import Request
from tpuplan.placement.adoption import adopt, names_in_use
from tpuplan.placement.explain.refusals import Explainer
from tpuplan.placement.fleet_edits import follow_fleet_edits
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.occupancy import Occupancy, TopologyFinder
from tpuplan.placement.repair.assess import assessed
from tpuplan.placement.repair.schedule import Repairs
from tpuplan.placement.request_edits import follow_request_edits
from tpuplan.placement.solver.admission import Admission
from tpuplan.results.allocation import Note, Restart
from tpuplan.results.usage import PodUsage
from tpuplan.text.names import natural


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
    topology_of: TopologyFinder,
) -> Placement:
    old = previous.slices if previous else ()
    wanted = follow_request_edits(fleet, () if options.fresh else old, requests, options)
    carried = follow_fleet_edits(fleet, wanted.kept, previous.pods if previous else ())
    occupancy = Occupancy(fleet, previous.holders(fleet) if previous else (), topology_of)
    for placed in carried.slices:
        occupancy.add(placed)
    heal = {s.name for name in options.heal for s in slices_named(name, carried.slices, "--heal")}

    refused = _adopt_all(occupancy, wanted.new)
    admission = Admission(occupancy, options)
    repairs = Repairs(occupancy, admission, heal)
    repairs.run()
    if refused:  # a repair may have moved what was in the way
        refused = _adopt_all(occupancy, _waiting(occupancy, wanted.new))
        repairs.run()
    if not options.fresh:
        refused |= names_in_use(fleet, _waiting(occupancy, wanted.new))
    solver = admission.place([r for r in wanted.new if not r.cubes and r.name not in refused])
    admission.reprieve()
    evicted = list({s.request.name: s.request for s in admission.evicted}.values())
    if admission.causes:
        # What was lifted may have freed more than its successor took.
        repairs.run()
        waiting = _waiting(occupancy, [*wanted.new, *evicted])
        admission.place([r for r in waiting if r.name not in refused], may_disturb=False)

    slices = tuple(
        assessed(occupancy.slices[name], occupancy.spaces[occupancy.slices[name].pod].pod)
        for name in sorted(occupancy.slices, key=natural)
    )
    usage = usage_by_pod(occupancy)
    unplaced = _unplaced(occupancy, usage, [*wanted.new, *evicted], refused, admission.causes)
    causes = carried.recabled | repairs.causes | admission.causes
    if options.fresh:
        causes = dict.fromkeys(stopped_slices(old, slices), "--fresh starts over")
    return Placement(
        slices,
        unplaced,
        solver,
        _restarts(old, slices, causes, wanted.released),
        tuple(wanted.released),
        (*repairs.notes(slices), *carried.notes, *wanted.notes),
        tuple(usage.values()),
    )


def _waiting(occupancy: Occupancy, requests: Sequence[Request]) -> list[Request]:
    return [request for request in requests if request.members[0] not in occupancy.slices]


def _adopt_all(occupancy: Occupancy, requests: Sequence[Request]) -> dict[str, str]:
    pinned = [request for request in requests if request.cubes]
    refused = {}
    for request in sorted(
        pinned, key=lambda r: (-r.priority, r.origin is None, -r.shape.chips, natural(r.name))
    ):
        if reason := adopt(occupancy, request):
            refused[request.name] = reason
        else:
            occupancy.claim(occupancy.fleet.holder_names(request.members))
    return refused


def _unplaced(
    occupancy: Occupancy,
    usage: Mapping[str, PodUsage],
    requests: Sequence[Request],
    refused: Mapping[str, str],
    causes: Mapping[str, str],
) -> tuple[Unplaced, ...]:
    explainer = Explainer(occupancy, usage)
    unplaced = []
    waiting = {request.name: request for request in _waiting(occupancy, requests)}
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
