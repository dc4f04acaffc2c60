"""One objective after another, each solved only if the packing in hand is short of its bound."""

from collections.abc import Collection, Sequence

from tpuplan.model.plan import SolverReport
from tpuplan.placement.solver.allowance import allowance
from tpuplan.placement.solver.chip_bounds import ChipBounds
from tpuplan.placement.solver.gangs import gangs_of
from tpuplan.placement.solver.greedy_start import with_evictions, with_free_repairs
from tpuplan.placement.solver.heuristics import (
    best_heuristic,
    fill,
    pruned,
    repacked,
    without_needless_gifts,
)
from tpuplan.placement.solver.instance import Instance
from tpuplan.placement.solver.objectives import (
    AFTER_CHIPS,
    LEAST_UPHEAVAL,
    TIDINESS,
    Objective,
    least_disturbance,
    most_chips,
)
from tpuplan.placement.solver.packing import Packing

# Shares of the effort. Nothing is promised of tidiness, and on large fleets it is never proved.
_TIDY_SHARE, _CALMING_SHARE = 0.02, 0.3
_MOST_GANG_CHOICES = 2000  # gangs times pods; past this, the largest gangs simply choose first
# With less effort than this for each count, the model by pods finds nothing as tight as a flow.
_COST_TO_REPACK_A_COUNT = 1e-4
_COST_OF_A_CLAIM, _COST_OF_A_MODEL = 3e-4, 3e-3  # outside the solver, against an `allowance`
_FEWEST_PODS_FOR_A_FLOW = 5  # the model by pods proves smaller fleets, and is quicker to build


def best_packing(instance: Instance, effort: float) -> tuple[Packing, SolverReport]:
    """Priority by priority. Below that of an evicted slice, nothing is displaced or admitted."""
    allowance().spend(_COST_OF_A_CLAIM * (len(instance.casualties) + len(instance.classes)))
    start = with_free_repairs(best_heuristic(instance))
    search, simple, bounds = _PackingSearch(start), ChipBounds(instance), dict[int, int]()
    effort_left, may_displace = effort, bool(instance.displaceable)
    for priority in instance.priorities:
        if may_displace and priority <= max(search.best.top_victim, instance.displaces_from - 1):
            search.disturb_least(bounds, effort)
            may_displace = priority > max(search.best.top_victim, instance.displaces_from - 1)
        if instance.classes and priority <= search.best.top_victim:
            break
        # Half is kept back, so that one hard priority cannot starve all those below it.
        limit = effort_left if priority == instance.priorities[-1] else effort_left / 2
        ceiling = simple.ceiling(priority)
        bounds[priority], spent = search.place_most(priority, ceiling, limit, may_displace)
        effort_left -= spent
        chips = search.best.chips[priority]
        simple.settle(priority, chips, is_proved=chips >= bounds[priority])
    if may_displace:
        search.disturb_least(bounds, effort)
    if instance.classes:
        search.tidy(min(bounds), effort * _TIDY_SHARE)
    elif search.best is not start:
        search.calm(min(bounds), effort * _CALMING_SHARE)
    return search.best, _report(search.best, bounds)


def admits_all(instance: Instance, requests: int, effort: float = 0.2) -> bool:
    """Whether all of so many requests of priority 0 are found to fit."""
    if sum(len(alike.requests) for alike in instance.classes) < requests:
        return False
    if not (wanted := sum(alike.asked_chips for alike in instance.classes)):
        return True
    search = _PackingSearch(fill(Packing(instance)))
    if ChipBounds(instance).ceiling(0) >= wanted:
        search.place_most(0, wanted, effort, False)
    return search.best.chips[0] == wanted


def _report(packing: Packing, bounds: dict[int, int]) -> SolverReport:
    for priority, bound in bounds.items():
        chips = packing.chips[priority]
        if chips < bound:
            return SolverReport("feasible", priority, chips, bound, round(1 - chips / bound, 6))
    return SolverReport()


class _PackingSearch:
    def __init__(self, start: Packing) -> None:
        self.best = start
        self.is_packed_by_flow = False

    def place_most(
        self, priority: int, ceiling: int, limit: float, may_displace: bool
    ) -> tuple[int, float]:
        """Seek more chips at a priority. Returns a proved bound on them, and the effort spent."""
        spent, instance = 0.0, self.best.instance
        is_large = len(self.best.rooms) >= _FEWEST_PODS_FOR_A_FLOW
        if instance.classes and is_large and self.best.chips[priority] < ceiling and limit > 0:
            ceiling, spent = self._by_flow(priority, ceiling, limit)
        objective = most_chips(priority, ceiling)
        if instance.casualties and may_displace:  # what salvage can do, no eviction should
            spent = self.improve(objective, [], priority, limit / 2, may_displace=False)[1]
        is_short = may_displace and self.best.chips[priority] < ceiling
        if is_short and (found := with_evictions(self.best, priority)):
            self._take(found, priority)
        bound, more = self.improve(
            objective, [], priority, limit - spent, may_displace=may_displace
        )
        return bound, spent + more

    def _by_flow(self, priority: int, ceiling: int, limit: float) -> tuple[int, float]:
        from tpuplan.placement.solver.flow_search import bound_by_flow, most_chips_by_flow

        may_displace = bool(self.best.instance.displaceable)
        # The flow cannot choose what to displace, so the model by pods keeps most of the effort.
        share = limit / 4 if may_displace else limit
        found, bound, spent = most_chips_by_flow(self.best, priority, ceiling, share)
        if found is not self.best:
            self._take(found, priority)
            self.is_packed_by_flow = True
        if not may_displace or self.best.chips[priority] >= ceiling:
            return bound, spent
        bound, more = bound_by_flow(self.best, priority, ceiling, share)
        return bound, spent + more

    def disturb_least(self, served: Collection[int], effort: float) -> None:
        if not self.best.displaced:
            return
        priority = min(served)
        held = [most_chips(priority)]
        for objective in least_disturbance(lambda: self.best):
            effort -= self.improve(objective, held, priority, effort / 2, may_displace=True)[1]
            held.append(objective)

    def tidy(self, priority: int, limit: float) -> None:
        counts = sum(len(slot.pods) for slot in self.best.slots_wanted())
        if self.is_packed_by_flow and counts * _COST_TO_REPACK_A_COUNT > limit:
            return
        held = [most_chips(priority)]
        gang_choices = len(gangs_of(self.best)) * len(self.best.rooms)
        for objective in AFTER_CHIPS if gang_choices <= _MOST_GANG_CHOICES else TIDINESS:
            self.improve(objective, held, priority, limit, may_displace=False)
            held.append(objective)

    def calm(self, priority: int, limit: float) -> None:
        self.improve(LEAST_UPHEAVAL, [most_chips(priority)], priority, limit, may_displace=False)

    def improve(
        self,
        objective: Objective,
        held: Sequence[Objective],
        priority: int,
        limit: float,
        *,
        may_displace: bool,
    ) -> tuple[int, float]:
        """Seek a strictly better value. Returns a proved bound on it, and the effort spent.

        The held objectives keep their values, as do the chips of all higher priorities.
        """
        value, ceiling = objective.value(self.best), objective.ceiling(self.best)
        if value >= ceiling or limit <= 0:
            return max(value, ceiling), 0
        from tpuplan.placement.solver.cp_sat import beat
        from tpuplan.placement.solver.model import Model

        allowance().spend(_COST_OF_A_MODEL + _COST_OF_A_CLAIM * len(self.best.instance.casualties))
        by_pods = Model(self.best, priority, may_displace=may_displace)
        for earlier in held:
            by_pods.model.add(earlier.expression(by_pods) >= earlier.value(self.best))
        expression = objective.expression(by_pods)
        solver, bound, spent = beat(
            by_pods.model, expression, value, ceiling, limit, **by_pods.tuning
        )
        if solver:
            self._take(by_pods.solution(solver), priority)
        return bound, spent

    def _take(self, found: Packing, priority: int) -> None:
        if not found.gangs:
            found = without_needless_gifts(pruned(found, priority))
            found = with_free_repairs(repacked(fill(found, tidy=True)))
        self.best = found
