"""The flow model with fractions of pods allowed, solved by column generation.

A column is one path of the graph. The few that matter are found as longest paths at the prices of
the linear program, which is far quicker than a simplex over all the arcs.
"""

from collections import Counter
from math import inf
from typing import NamedTuple

from ortools.linear_solver.pywraplp import Constraint, Solver, Variable

from tpuplan.placement.solver.flow_graph import FlowGraph, SlotInPool, pool_of
from tpuplan.placement.solver.flow_model import FlowModel

TOLERANCE = 1e-5
# What a chip costs that no pod supplies. It keeps the program feasible, whatever is rounded.
_PENALTY = 100
# Without presolve each solve starts from the last one's basis. An imprecise answer will do, as the
# bound holds at any prices and CP-SAT checks the layouts.
_WARM = "use_preprocessing: false change_status_to_imprecise: false"
_COLD = "use_preprocessing: true change_status_to_imprecise: false"
# Work, in units of effort: about what CP-SAT does in the same time.
_COST_OF_AN_ARC = 2e-7
_COST_OF_A_COLUMN = 1e-6
_COST_OF_A_PIVOT = 2e-5


class FlowPath(NamedTuple):
    source: int
    places: tuple[SlotInPool, ...]


class _LinearRow(NamedTuple):
    constraint: Constraint
    terms: list[tuple[int, int]]  # the index of a variable, and its coefficient


class Relaxation:
    """Of a flow model that has no supply yet. Values are chips of the given priority."""

    def __init__(self, model: FlowModel, graph: FlowGraph, priority: int, limit: float) -> None:
        self.graph, self.limit, self.spent = graph, limit, 0.0
        self.value, self.step = -inf, model.instance.chips_step(priority)
        self._lp = Solver.CreateSolver("GLOP")
        self._lp.SetSolverSpecificParametersAsString(_WARM)
        self._goal = self._lp.Objective()
        self._goal.SetMaximization()
        self._most = [max(variable.domain) for variable in model.model.proto.variables]
        self._variables = [self._lp.NumVar(0, most, "") for most in self._most]
        self._gains = [0] * len(self._variables)
        for variable, chips in model.chip_terms(priority):
            self._gains[variable.index] = chips
            self._goal.SetCoefficient(self._variables[variable.index], chips)
        self._rows: list[_LinearRow] = []
        for constraint in model.model.proto.constraints:
            linear = constraint.linear
            self._add_row(list(zip(linear.vars, linear.coeffs, strict=True)), *linear.domain)
        self.gangs = [
            self._variables[count.index] for (k, _), count in model.admitted.items() if k.count > 1
        ]
        self.tori = {place: self._variables[count.index] for place, count in model.tori.items()}
        self._supplies: dict[SlotInPool, Constraint] = {}
        for place, count in model.tori.items():
            self._supplies[place] = self._add_row([(count.index, 1)], -inf, 0)
            shortfall = self._lp.NumVar(0, inf, "")
            self._supplies[place].SetCoefficient(shortfall, -1)
            self._goal.SetCoefficient(shortfall, -_PENALTY * place[0].need.chips)
        self._pods = {s: self._lp.Constraint(-inf, len(pods)) for s, pods in graph.sources.items()}
        self.paths: dict[FlowPath, Variable] = {}
        self.taken: Counter[FlowPath] = Counter()
        self._free = {source: len(pods) for source, pods in graph.sources.items()}
        self._add_the_paths_of_the_start(model)

    @property
    def is_exhausted(self) -> bool:
        return self.spent >= self.limit

    def bound(self, ceiling: int) -> int:
        """A proved bound on the chips. It must be asked before any rounding."""
        while self._solve() and self.value < ceiling - TOLERANCE:
            prices = [row.constraint.dual_value() for row in self._rows]
            paths_worth, gain = self._add_better_paths()
            bound = paths_worth + self._worth_of_the_rest(prices)
            # The margin is far above the error of these sums, and far below one chip.
            ceiling = min(ceiling, int((bound + 1e-3) // self.step) * self.step)
            if not gain:
                break
        return ceiling

    def reaches(self, target: float, *, may_give_up: bool = False) -> bool:
        """Solve with what is rounded, and seek new paths only while the target is missed."""
        while self._solve():
            if self.value >= target - TOLERANCE:
                return True
            gain = self._add_better_paths()[1]
            if not gain or (may_give_up and self.value + gain < target - TOLERANCE):
                break
        return False

    def take(self, path: FlowPath, pods: int) -> None:
        """Hold so many more whole pods to a path, or so many fewer."""
        self._add_path(path)
        self.taken[path] += pods
        self._free[path.source] -= pods
        self.paths[path].SetLb(self.taken[path])

    def worth(self) -> dict[SlotInPool, float]:
        return {place: max(0, row.dual_value()) for place, row in self._supplies.items()}

    def _solve(self) -> bool:
        self.value = -inf
        if self.is_exhausted:
            return False
        if (status := self._lp.Solve()) == Solver.ABNORMAL:  # the old basis has gone bad
            self._lp.SetSolverSpecificParametersAsString(_COLD)
            status = self._lp.Solve()
            self._lp.SetSolverSpecificParametersAsString(_WARM)
        if status == Solver.OPTIMAL:
            self.value = self._goal.Value()
            self.spent += _COST_OF_A_PIVOT * self._lp.iterations()
        self.spent += _COST_OF_A_COLUMN * self._lp.NumVariables()
        return self.value > -inf

    def _add_better_paths(self) -> tuple[float, float]:
        """Returns the most that the free pods are worth at today's prices, and may yet gain."""
        self.spent += _COST_OF_AN_ARC * len(self.graph.arcs)
        total, better = 0.0, {}
        for source, (length, places) in self.graph.longest_paths(self.worth()).items():
            total += length * self._free[source]
            gain = (length - self._pods[source].dual_value()) * self._free[source]
            if gain > TOLERANCE and (path := FlowPath(source, tuple(places))) not in self.paths:
                better[path] = gain
        for path in better:
            self._add_path(path)
        return total, sum(better.values())

    def _worth_of_the_rest(self, prices: list[float]) -> float:
        """With the pods' worth, a Lagrangian bound: it holds at any prices, right or wrong."""
        total, gains = 0.0, list(map(float, self._gains))
        for (constraint, terms), price in zip(self._rows, prices, strict=True):
            side = constraint.ub() if price > 0 else constraint.lb()
            if abs(side) < inf:
                total += price * side
                for index, coefficient in terms:
                    gains[index] -= price * coefficient
        return total + sum(max(0, g) * most for g, most in zip(gains, self._most, strict=True))

    def _add_row(self, terms: list[tuple[int, int]], least: float, most: float) -> Constraint:
        # CP-SAT writes an open side as the end of its integers.
        row = self._lp.Constraint(least if least > -1e18 else -inf, most if most < 1e18 else inf)
        for index, coefficient in terms:
            row.SetCoefficient(self._variables[index], coefficient)
        self._rows.append(_LinearRow(row, terms))
        return row

    def _add_path(self, path: FlowPath) -> None:
        if path not in self.paths:
            pods = self.paths[path] = self._lp.NumVar(0, inf, "")
            self._pods[path.source].SetCoefficient(pods, 1)
            for place, count in Counter(path.places).items():
                self._supplies[place].SetCoefficient(pods, -count)

    def _add_the_paths_of_the_start(self, model: FlowModel) -> None:
        slots = list(model.most)
        tori = [slot for slot in slots if slot.need.cubes]
        for source, pods in self.graph.sources.items():
            pool = pool_of(pods[0], slots)
            for pod in pods:
                places = [(s, pool) for s in tori for _ in range(model.start.given[s, pod])]
                self._add_path(FlowPath(source, tuple(places)))
