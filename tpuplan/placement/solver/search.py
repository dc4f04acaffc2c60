"""One objective after another, each solved only if the packing in hand is short of its bound."""

from collections.abc import Sequence
from math import floor

from tpuplan.model.plan import SolverReport
from tpuplan.placement.solver.gangs import gangs_of
from tpuplan.placement.solver.heuristics import best_heuristic, fill, repacked, spared
from tpuplan.placement.solver.instance import Instance
from tpuplan.placement.solver.objectives import (
    AFTER_CHIPS,
    TIDINESS,
    Objective,
    least_disturbance,
    most_chips,
)
from tpuplan.placement.solver.packing import Packing

# Shares of the effort. Nothing is promised of tidiness, and on large fleets it is never proved.
_TIDY_SHARE = 0.02
_MOST_GANG_CHOICES = 2000  # gangs times pods; past this, the largest gangs simply choose first
# Building a model is work that the solver's own clock does not count.
_COST_OF_A_VARIABLE = 1e-5


def best_packing(instance: Instance, effort: float) -> tuple[Packing, SolverReport]:
    search = _Search(best_heuristic(instance))
    held: list[Objective] = []
    bounds = {}
    effort_left = effort
    for priority in instance.priorities:
        objective = most_chips(priority)
        # Half is kept back, so that one hard priority cannot starve all those below it.
        limit = effort_left if priority == instance.priorities[-1] else effort_left / 2
        displaced_before = search.best.evicted, search.best.moved
        bounds[priority], spent = search.improve(
            objective, held, priority, limit, may_displace=True
        )
        effort_left -= spent
        held.append(objective)
        if (search.best.evicted, search.best.moved) != displaced_before:
            search.disturb_least(held, priority, effort)
    if instance.priorities:
        search.tidy(held, instance.priorities[-1], effort * _TIDY_SHARE)
    return search.best, _report(search.best, bounds)


def admits_all(instance: Instance, requests: int, effort: float = 0.2) -> bool:
    """Whether all of so many requests of priority 0 are found to fit."""
    if sum(len(alike.requests) for alike in instance.classes) < requests:
        return False
    wanted, objective = (
        sum(alike.asked_chips for alike in instance.classes),
        most_chips(0),
    )
    search = _Search(fill(Packing(instance)))
    if objective.ceiling(search.best) >= wanted:
        search.improve(objective, [], 0, effort, may_displace=False)
    return search.best.chips[0] == wanted


def _report(packing: Packing, bounds: dict[int, int]) -> SolverReport:
    for priority, bound in bounds.items():
        chips = packing.chips[priority]
        if chips < bound:
            return SolverReport("feasible", priority, chips, bound, round(1 - chips / bound, 6))
    return SolverReport()


class _Search:
    def __init__(self, start: Packing) -> None:
        self.best = start

    def disturb_least(self, held: Sequence[Objective], priority: int, effort: float) -> None:
        held = list(held)
        for objective in least_disturbance(lambda: self.best):
            effort -= self.improve(objective, held, priority, effort / 2, may_displace=True)[1]
            held.append(objective)

    def tidy(self, held: Sequence[Objective], priority: int, limit: float) -> None:
        held = list(held)
        gang_choices = len(gangs_of(self.best)) * len(self.best.rooms)
        for objective in AFTER_CHIPS if gang_choices <= _MOST_GANG_CHOICES else TIDINESS:
            self.improve(objective, held, priority, limit, may_displace=False)
            held.append(objective)

    def improve(
        self,
        objective: Objective,
        held: Sequence[Objective],
        priority: int,
        limit: float,
        *,
        may_displace: bool,
    ) -> tuple[int, float]:
        """Seek a strictly better value. Returns a proved bound on it, and the effort spent."""
        value, ceiling = objective.value(self.best), objective.ceiling(self.best)
        if value >= ceiling or limit <= 0:
            return max(value, ceiling), 0
        from ortools.sat.python import cp_model

        from tpuplan.placement.solver.constraints import Constraints

        constraints = Constraints(self.best, priority, may_displace=may_displace)
        for earlier in held:
            constraints.model.add(earlier.expression(constraints) >= earlier.value(self.best))
        expression = objective.expression(constraints)
        constraints.model.add(expression >= value + 1)
        constraints.model.add(expression <= ceiling)
        constraints.model.maximize(expression)
        solver = cp_model.CpSolver()
        # One worker and a limit on work, not time: anything else gives other plans on other runs.
        solver.parameters.num_workers = 1
        solver.parameters.random_seed = 0
        solver.parameters.max_deterministic_time = limit
        solver.parameters.catch_sigint_signal = False
        if not constraints.preemption.is_settled:  # the bound needs the Boolean constraints too
            solver.parameters.linearization_level = 2
        status = solver.solve(constraints.model)
        spent = solver.deterministic_time + _COST_OF_A_VARIABLE * len(
            constraints.model.proto.variables
        )
        if status == cp_model.MODEL_INVALID:
            raise AssertionError(constraints.model.validate())
        if status == cp_model.INFEASIBLE:
            return value, spent
        if status != cp_model.UNKNOWN:
            found = constraints.solution(solver)
            self.best = found if found.gangs else repacked(fill(spared(found), tidy=True))
        # A solver that was stopped before its first bound reports one that is not above the value.
        bound = floor(solver.best_objective_bound + 1e-6)
        return (min(bound, ceiling) if bound > value else ceiling), spent
