"""One goal after another, each solved only if the packing in hand is short of its bound."""

from collections.abc import Sequence
from math import floor

from tpuplan.model.plan import SolverReport
from tpuplan.placement.solver.goals import TIDINESS, Goal, least_disturbance, most_chips
from tpuplan.placement.solver.packing import Packing
from tpuplan.placement.solver.seeds import best_seed, fill, repacked, spared
from tpuplan.placement.solver.task import Task

# Shares of the effort. Nothing is promised of tidiness, and on large fleets it is never proved.
_TIDY_SHARE = 0.02
_DISTURBANCE_SHARES = (0.5, 0.5, 0.05, 0.05)  # the last two goals only break ties
# Building a model is work that the solver's own clock does not count.
_COST_OF_A_VARIABLE = 1e-5


def best_packing(task: Task, effort: float) -> tuple[Packing, SolverReport]:
    search = _Search(best_seed(task))
    held: list[Goal] = []
    bounds = {}
    budget = effort
    for priority in task.priorities:
        goal = most_chips(priority)
        # Half is kept back, so that one hard priority cannot starve all those below it.
        limit = budget if priority == task.priorities[-1] else budget / 2
        lifts_before = search.best.evicted, search.best.moved
        bounds[priority], spent = search.improve(goal, held, priority, limit, may_lift=True)
        budget -= spent
        held.append(goal)
        if (search.best.evicted, search.best.moved) != lifts_before:
            limits = [effort * share for share in _DISTURBANCE_SHARES]
            search.improve_all(least_disturbance(task), held, priority, limits, may_lift=True)
    if task.priorities:
        lowest = task.priorities[-1]
        search.improve_all(
            TIDINESS, held, lowest, [effort * _TIDY_SHARE] * len(TIDINESS), may_lift=False
        )
    return search.best, _report(search.best, bounds)


def admits_all(task: Task, requests: int, effort: float = 0.2) -> bool:
    """Whether all of so many requests of priority 0 are found to fit."""
    if sum(len(kind.requests) for kind in task.kinds) < requests:
        return False
    wanted, goal = sum(kind.chips * len(kind.requests) for kind in task.kinds), most_chips(0)
    search = _Search(fill(Packing(task)))
    if goal.ceiling(search.best) >= wanted:
        search.improve(goal, [], 0, effort, may_lift=False)
    return search.best.chips[0] == wanted


def _report(packing: Packing, bounds: dict[int, int]) -> SolverReport:
    for priority, bound in bounds.items():
        chips = packing.chips[priority]
        if chips < bound:
            return SolverReport("feasible", priority, chips, bound, round(1 - chips / bound, 6))
    return SolverReport()


class _Search:
    def __init__(self, seed: Packing) -> None:
        self.best = seed

    def improve_all(
        self,
        goals: Sequence[Goal],
        held: Sequence[Goal],
        priority: int,
        limits: Sequence[float],
        *,
        may_lift: bool,
    ) -> None:
        for index, (goal, limit) in enumerate(zip(goals, limits, strict=True)):
            self.improve(goal, [*held, *goals[:index]], priority, limit, may_lift=may_lift)

    def improve(
        self, goal: Goal, held: Sequence[Goal], priority: int, limit: float, *, may_lift: bool
    ) -> tuple[int, float]:
        """Seek a strictly better value. Returns a proved bound on it, and the effort spent."""
        value, ceiling = goal.value(self.best), goal.ceiling(self.best)
        if value >= ceiling or limit <= 0:
            return max(value, ceiling), 0
        from ortools.sat.python import cp_model

        from tpuplan.placement.solver.rules import Rules

        rules = Rules(self.best, priority, may_lift=may_lift)
        for earlier in held:
            rules.model.add(earlier.expression(rules) >= earlier.value(self.best))
        objective = goal.expression(rules)
        rules.model.add(objective >= value + 1)
        rules.model.add(objective <= ceiling)
        rules.model.maximize(objective)
        solver = cp_model.CpSolver()
        # One worker and a limit on work, not time: anything else gives other plans on other runs.
        solver.parameters.num_workers = 1
        solver.parameters.random_seed = 0
        solver.parameters.max_deterministic_time = limit
        solver.parameters.catch_sigint_signal = False
        if not rules.lifting.is_settled:  # the bound on evictions needs the Boolean rules too
            solver.parameters.linearization_level = 2
        status = solver.solve(rules.model)
        spent = solver.deterministic_time + _COST_OF_A_VARIABLE * len(rules.model.proto.variables)
        if status == cp_model.MODEL_INVALID:
            raise AssertionError(rules.model.validate())
        if status == cp_model.INFEASIBLE:
            return value, spent
        if status != cp_model.UNKNOWN:
            self.best = repacked(fill(spared(rules.solution(solver)), tidy=True))
        # A solver that was stopped before its first bound reports one that is not above the value.
        bound = floor(solver.best_objective_bound + 1e-6)
        return (min(bound, ceiling) if bound > value else ceiling), spent
