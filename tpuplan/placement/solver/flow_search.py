"""The most chips at one priority, by the flow model: bound it, round it, and mend the rounding."""

from itertools import islice
from typing import NamedTuple

from tpuplan.placement.solver.cp_sat import beat
from tpuplan.placement.solver.flow_graph import FlowGraph, TooManyArcs
from tpuplan.placement.solver.flow_model import FlowModel
from tpuplan.placement.solver.flow_relaxation import Relaxation
from tpuplan.placement.solver.flow_rounding import rounded
from tpuplan.placement.solver.packing import Packing

_MOST_ARCS = 150_000
# A rounding goes wrong in its last steps, so CP-SAT lays out so many of the last pods again.
_PODS_TO_MEND = (0, 3, 6, 12)
# Shares of the effort that is left. What remains after them goes to the model by pods.
_SHARE_TO_MEND = 1 / 25
_SHARE_OF_THE_WHOLE_FLOW = 1 / 3
# All of the flow's strength is in its linear rows, and there is little for presolve to find.
_BY_THE_LP = {
    "linearization_level": 2,
    "add_lp_constraints_lazily": False,
    "root_lp_iterations": 100_000,
    "cp_model_presolve": False,
    "cp_model_probing_level": 0,
}


class Found(NamedTuple):
    packing: Packing  # the start, if nothing better was found
    bound: int
    spent: float


def most_chips_by_flow(start: Packing, priority: int, ceiling: int, limit: float) -> Found:
    """The bound holds for packings that evict and move just what the start does."""
    if not (relaxation := _relaxation(start, priority, limit / 2)):
        return Found(start, ceiling, 0)
    bound = relaxation.bound(ceiling)
    if start.chips[priority] >= bound:
        return Found(start, bound, relaxation.spent)
    layouts = rounded(relaxation, bound)
    found = Found(start, bound, relaxation.spent)
    for kept in dict.fromkeys(max(0, len(layouts) - pods) for pods in _PODS_TO_MEND):
        model = FlowModel(found.packing, priority)
        model.supply_by_pod(dict(islice(layouts.items(), kept)))
        found = _solved(model, found, priority, (limit - found.spent) * _SHARE_TO_MEND)
        if found.packing.chips[priority] >= found.bound or found.spent >= limit:
            return found
    model = FlowModel(found.packing, priority)
    model.supply_by_flow(relaxation.graph)
    share = (limit - found.spent) * _SHARE_OF_THE_WHOLE_FLOW
    return _solved(model, found, priority, share, **_BY_THE_LP)


def bound_by_flow(start: Packing, priority: int, ceiling: int, limit: float) -> tuple[int, float]:
    """A bound whatever is evicted or moved, as if all that may be were gone. And its cost."""
    instance = start.instance
    lower = {s.name for s in instance.budget.evictable if s.request.priority < priority}
    emptied = Packing(instance, start.evicted.union(lower, instance.move_slots))
    emptied.admit_as(start)
    for (slot, pod), count in start.given.items():
        emptied.give(slot, pod, count)
    emptied.rooms = instance.most_room_without(emptied.evicted)
    if not (relaxation := _relaxation(emptied, priority, limit)):
        return ceiling, 0
    return relaxation.bound(ceiling), relaxation.spent


def _relaxation(start: Packing, priority: int, limit: float) -> Relaxation | None:
    model = FlowModel(start, priority)
    try:
        return Relaxation(model, FlowGraph(start.rooms, model.most, _MOST_ARCS), priority, limit)
    except TooManyArcs:
        return None


def _solved(model: FlowModel, found: Found, priority: int, limit: float, **tuning: int) -> Found:
    value = found.packing.chips[priority]
    solver, bound, spent = beat(
        model.model, model.chips(priority), value, found.bound, max(0, limit), **tuning
    )
    return Found(
        model.solution(solver) if solver else found.packing,
        found.bound if model.layouts else bound,  # with some layouts given, it proves nothing
        found.spent + spent,
    )
