"""From a fleet and requests to a proved plan: place, wire, prove."""

from collections.abc import Sequence
from dataclasses import replace

from tpuplan.capacity.slice_figures import plan_figures
from tpuplan.fabric.difference import difference
from tpuplan.fabric.digests import plan_digest, pod_records
from tpuplan.fabric.proof import prove
from tpuplan.fabric.wiring import wire
from tpuplan.files.plan.plan_file import plan_data
from tpuplan.model import limits
from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import errors_in, refusal
from tpuplan.model.request import Request, check_names, is_whole_list
from tpuplan.network.wirings import topology_of
from tpuplan.placement.carry_over import lingering, not_asked_again
from tpuplan.placement.explain.notes import spelling_notes, wiring_notes
from tpuplan.placement.guards import refuse_restarts
from tpuplan.placement.planner import place
from tpuplan.results.allocation import Allocation
from tpuplan.text.words import listed

__all__ = ["allocate", "plan_data", "plan_figures"]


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
    placement = place(fleet, requests, previous, options, topology_of)
    if options.no_restarts:
        refuse_restarts(placement.restarts)
    slices = placement.slices
    if len(slices) > limits.SLICES:
        raise refusal(
            "limit", f"the plan is over the limit of {limits.SLICES:,} slices; split the fleet"
        )
    programs = wire(fleet, slices)
    pods = pod_records(fleet, slices, programs)
    plan = Plan(
        slices, programs, pods, placement.unplaced, placement.solver, plan_digest(slices, pods)
    )
    if previous:
        plan = replace(plan, lingering=lingering(fleet, previous, plan))
    if previous and not is_whole_list(requests):
        plan = replace(plan, still_unplaced=not_asked_again(previous, plan))
    if faults := errors_in(prove(fleet, plan)):
        raise AssertionError(f"the new plan failed its own proof: {listed(faults, 3)}")
    return Allocation(
        plan,
        fleet,
        previous,
        difference(previous.programs if previous else {}, programs),
        placement.restarts,
        placement.released,
        (*placement.notes, *spelling_notes(requests or ()), *wiring_notes(fleet, slices)),
        placement.usage,
        previous is None or plan.differs_from(previous),
    )
