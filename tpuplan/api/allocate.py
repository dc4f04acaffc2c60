"""From a fleet and requests to a proved plan: place, wire, prove."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from tpuplan.capacity.slice_figures import plan_figures
from tpuplan.fabric.difference import difference
from tpuplan.fabric.digests import plan_digest, pod_records
from tpuplan.fabric.programs import wire
from tpuplan.fabric.proof import prove
from tpuplan.files.plan.plan_file import plan_data
from tpuplan.files.plan.sources import anchored
from tpuplan.files.requests.provenance import learnt, not_read
from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import errors_in, refusing
from tpuplan.model.request import Request, check_names
from tpuplan.model.sources import Sources
from tpuplan.network.topology_search import topology_of
from tpuplan.placement.explain.notes import spelling_notes, wiring_notes
from tpuplan.placement.guards import check_limits
from tpuplan.placement.outcome import Placement, lingering, rewirings
from tpuplan.placement.planner import place
from tpuplan.results.allocation import Allocation
from tpuplan.results.note import Note
from tpuplan.text.times import seconds_of
from tpuplan.text.words import listed

__all__ = ["allocate", "anchored", "plan_data", "plan_figures"]


def allocate(
    fleet: Fleet,
    requests: Sequence[Request] | None = None,
    *,
    previous: Plan | None = None,
    options: Options | None = None,
) -> Allocation:
    """Repair the previous plan, place the new requests, and prove the result. Writes nothing."""
    check_names(requests or ())
    options = options or Options()
    with refusing("--now"):
        options = replace(options, now=seconds_of(options.now))
    placement = place(fleet, requests, previous, options, topology_of, not_read(previous, requests))
    asked = requests or ()
    found = proved(
        fleet, previous, placement, options, learnt(previous, asked), spelling_notes(asked)
    )
    seen = (pod for pod in fleet.pods if pod.name not in options.frozen)
    down = {pod.name: frozenset(f"{f.part} {f.address}" for f in pod.failures) for pod in seen}
    return replace(found, down=down, inventory=fleet)


def proved(
    fleet: Fleet,
    previous: Plan | None,
    placement: Placement,
    options: Options,
    sources: Sources,
    notes: Iterable[Note] = (),
) -> Allocation:
    """Wire a placement that is within the caller's limits, and prove it."""
    check_limits(placement, options)
    slices, found = placement.slices, placement.consequences
    fleet, time = fleet.with_switches_out(placement.switches_out), seconds_of(options.now)
    waiting = (*placement.unplaced, *placement.still_unplaced)
    requests = [*(placed.request for placed in slices), *(entry.request for entry in waiting)]
    is_timed = fleet.windows or fleet.campaigns or any(r and r.duration for r in requests)
    programs = wire(fleet, slices)
    pods = pod_records(fleet, slices, programs)
    digest = plan_digest(slices, pods)
    plan = Plan(
        slices,
        programs,
        pods,
        placement.unplaced,
        placement.solver,
        digest,
        placement.still_unplaced,
        rehearsal=fleet.rehearsal,
        finished=placement.finished,
        servicing=placement.servicing,
        switches_out=placement.switches_out,
        time=time if is_timed else None,
        failures=previous.failures if previous else {},
    )
    files = {key: sources.files[key] for key in sorted(plan.listed) if key in sources.files}
    plan = replace(plan, sources=replace(sources, files=files))
    if previous:
        plan = replace(plan, lingering=lingering(fleet, previous, plan))
    if faults := errors_in(prove(fleet, plan)):
        raise AssertionError(f"the new plan failed its own proof: {listed(faults, 3)}")
    changes = difference(previous.programs if previous else {}, programs)
    return Allocation(
        plan,
        fleet,
        previous,
        changes,
        found.restarts,
        placement.released,
        (*placement.notes, *notes, *wiring_notes(fleet, slices)),
        placement.usage,
        previous is None or plan.differs_from(previous),
        found.stops,
        (*found.events, *(rewirings(previous, found.events, changes) if previous else ())),
        placement.blocked_drains,
        placement.repairs,
        placement.placing,
        is_fresh=options.fresh,
        time=time,
        queue=placement.queue,
        maintenance=placement.maintenance,
    )
