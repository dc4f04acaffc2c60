"""One run of CP-SAT, made to repeat itself."""

from math import floor
from typing import NamedTuple

from ortools.sat.python import cp_model

from tpuplan.placement.solver.admission import Amount
from tpuplan.placement.solver.allowance import allowance

# Building a model is work that the solver's own clock does not count.
_COST_OF_A_VARIABLE = 1e-5


class SolverOutcome(NamedTuple):
    solver: cp_model.CpSolver | None  # if it holds a better solution
    bound: int
    spent: float


def repeatable_solver(limit: float, **parameters: int) -> cp_model.CpSolver:
    solver = cp_model.CpSolver()
    # One worker and a limit on work, not time: anything else gives other plans on other runs.
    solver.parameters.num_workers = 1
    solver.parameters.random_seed = 0
    solver.parameters.max_deterministic_time = limit
    solver.parameters.catch_sigint_signal = False
    for name, setting in parameters.items():
        setattr(solver.parameters, name, setting)
    return solver


def work_of(solver: cp_model.CpSolver, model: cp_model.CpModel) -> float:
    return solver.deterministic_time + _COST_OF_A_VARIABLE * len(model.proto.variables)


def beat(
    model: cp_model.CpModel,
    expression: Amount,
    value: int,
    ceiling: int,
    limit: float,
    **parameters: int,
) -> SolverOutcome:
    """Seek the highest value of an expression that is above the one in hand."""
    model.add(expression >= value + 1)
    model.add(expression <= ceiling)
    model.maximize(expression)
    solver = repeatable_solver(min(limit, allowance().left), **parameters)
    status = solver.solve(model)
    allowance().spend(spent := work_of(solver, model))
    if status == cp_model.MODEL_INVALID:
        raise AssertionError(model.validate())
    if status == cp_model.INFEASIBLE:
        return SolverOutcome(None, value, spent)
    # A solver that was stopped before its first bound reports one that is not above the value.
    bound = floor(solver.best_objective_bound + 1e-6)
    return SolverOutcome(
        None if status == cp_model.UNKNOWN else solver,
        min(bound, ceiling) if bound > value else ceiling,
        spent,
    )
