"""The repairs that bring back the most chips, priority by priority."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import floor, gcd
from typing import NamedTuple

from ortools.sat.python import cp_model

from tpuplan.placement.inventory.free_counts import FreeCounts
from tpuplan.placement.repair.casualties import Casualty, Choice, chips_by_priority
from tpuplan.placement.repair.joint_model import JointModel
from tpuplan.placement.solver.cp_sat import repeatable_solver, work_of

# Of the effort. An operator waits for this, and what it has not proved by then it seldom does.
_SHARE, _TIDY_SHARE = 0.2, 0.04


class Found(NamedTuple):
    choice: Choice | None  # if it beats the chips that were in hand
    bounds: dict[int, int]  # at each priority, given the chips of those above


def best_repairs(
    casualties: Sequence[Casualty],
    rooms: Mapping[str, FreeCounts],
    in_hand: Counter[int],
    priorities: Sequence[int],
    effort: float,
) -> Found:
    joint = JointModel(casualties, rooms)
    model, asked = joint.model, chips_by_priority(casualty.placed for casualty in casualties)
    best: cp_model.CpSolver | None = None
    chips, bounds, left = in_hand, {}, effort * _SHARE
    for priority in priorities:
        unit = gcd(*(c.whole.chips for c in casualties if c.priority == priority))
        restored, bound = joint.chips(priority, unit), asked[priority] // unit
        model.add(restored >= chips[priority] // unit)
        if chips[priority] < asked[priority] and left > 0:
            model.maximize(restored)
            # Half is kept back, so that one hard priority cannot starve all those below it.
            solver, status = _solved(model, best, left if priority == priorities[-1] else left / 2)
            left -= work_of(solver, model)
            if status != cp_model.UNKNOWN:
                bound = min(bound, floor(solver.best_objective_bound + 1e-6))
            if status != cp_model.UNKNOWN and solver.value(restored) * unit > chips[priority]:
                best, names = solver, joint.choice(solver).pods
                chips = chips_by_priority(c.placed for c in casualties if c.placed.name in names)
                model.add(restored >= chips[priority] // unit)
        bounds[priority] = bound * unit
    if best:
        model.minimize(upheaval := joint.upheaval())
        solver, status = _solved(model, best, effort * _TIDY_SHARE)
        if status != cp_model.UNKNOWN and solver.value(upheaval) < best.value(upheaval):
            best = solver
    return Found(joint.choice(best) if best else None, bounds)


def _solved(
    model: cp_model.CpModel, start: cp_model.CpSolver | None, limit: float
) -> tuple[cp_model.CpSolver, object]:
    model.clear_hints()  # type: ignore[no-untyped-call]
    for index, value in enumerate(start.response_proto.solution if start else ()):
        model.add_hint(model.get_int_var_from_proto_index(index), value)
    # The full relaxation proves in a fraction of a second what search alone does not in ten.
    solver = repeatable_solver(limit, linearization_level=2, cp_model_probing_level=0)
    solver.parameters.search_branching = cp_model.LP_SEARCH
    status = solver.solve(model)
    if status in (cp_model.MODEL_INVALID, cp_model.INFEASIBLE):
        raise AssertionError(f"the repairs in hand do not fit their own model: {model.validate()}")
    return solver, status
