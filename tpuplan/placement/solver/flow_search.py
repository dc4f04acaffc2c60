"""The most chips at one priority, by the flow model: bound it, round it, and mend the rounding."""

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from tpuplan.placement.solver.cp_sat import beat
from tpuplan.placement.solver.flow_graph import FlowGraph, TooManyArcs
from tpuplan.placement.solver.flow_model import FlowModel, Layouts
from tpuplan.placement.solver.flow_relaxation import Relaxation
from tpuplan.placement.solver.flow_rounding import rounded
from tpuplan.placement.solver.packing import Packing

_MOST_ARCS = 150_000
# A rounding goes wrong in its last steps, so CP-SAT lays out a few pods again: so many of the last,
# and so many others, whose slices give it more sizes to work with.
_PODS_TO_MEND = ((0, 0), (3, 0), (2, 2), (6, 0), (3, 3), (12, 0))
_ROUNDINGS = 3  # each starts from the best packing so far, and so takes another course
# Shares of the effort that is left. What remains after them goes to the model by pods.
_SHARE_TO_MEND = 1 / 40
_SHARE_OF_THE_WHOLE_FLOW = 1 / 3
_COST_TO_SOLVE_AN_ARC = 2e-4  # with less effort, CP-SAT does not get past the whole flow's root
# All of the model's strength is in its linear rows, and presolve finds little in a flow.
_BY_THE_LP = {
    "linearization_level": 2,
    "add_lp_constraints_lazily": False,
    "cp_model_probing_level": 0,
}
_FOR_A_FLOW = {"root_lp_iterations": 100_000, "cp_model_presolve": False}


class FlowResult(NamedTuple):
    packing: Packing  # the start, if nothing better was found
    bound: int
    spent: float

    def is_final(self, priority: int, limit: float) -> bool:
        return self.packing.chips[priority] >= self.bound or self.spent >= limit


def most_chips_by_flow(start: Packing, priority: int, ceiling: int, limit: float) -> FlowResult:
    """The bound holds for packings that evict and move just what the start does."""
    found = FlowResult(start, ceiling, 0)
    for _ in range(_ROUNDINGS):
        before = found.packing
        if not (relaxation := _relaxation(before, priority, (limit - found.spent) / 2)):
            return found
        graph, bound = relaxation.graph, relaxation.bound(found.bound)
        layouts = rounded(relaxation, bound) if before.chips[priority] < bound else {}
        found = FlowResult(before, bound, found.spent + relaxation.spent)
        for kept in _all_but_a_few(layouts):
            if found.is_final(priority, limit):
                return found
            model = FlowModel(found.packing, priority)
            model.supply_by_pod(kept)
            found = _solved(model, found, priority, (limit - found.spent) * _SHARE_TO_MEND)
        if found.is_final(priority, limit):
            return found
        if found.packing is before:
            break
    share = (limit - found.spent) * _SHARE_OF_THE_WHOLE_FLOW
    if len(graph.arcs) * _COST_TO_SOLVE_AN_ARC > share:
        return found
    model = FlowModel(found.packing, priority)
    model.supply_by_flow(graph)
    return _solved(model, found, priority, share, **_FOR_A_FLOW)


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


def _all_but_a_few(layouts: Layouts) -> Iterator[Layouts]:
    random = Random(0)
    for last, others in _PODS_TO_MEND:
        pods = list(layouts)[: max(0, len(layouts) - last)]
        chosen = random.sample(pods, min(others, len(pods)))
        yield {pod: layouts[pod] for pod in pods if pod not in chosen}
        if len(chosen) == len(pods):
            return


def _relaxation(start: Packing, priority: int, limit: float) -> Relaxation | None:
    model = FlowModel(start, priority)
    try:
        return Relaxation(model, FlowGraph(start.rooms, model.most, _MOST_ARCS), priority, limit)
    except TooManyArcs:
        return None


def _solved(
    model: FlowModel, found: FlowResult, priority: int, limit: float, **tuning: int
) -> FlowResult:
    value = found.packing.chips[priority]
    solver, bound, spent = beat(
        model.model, model.chips(priority), value, found.bound, limit, **_BY_THE_LP, **tuning
    )
    return FlowResult(
        model.solution(solver) if solver else found.packing,
        found.bound if model.layouts else bound,  # with some layouts given, it proves nothing
        found.spent + spent,
    )
