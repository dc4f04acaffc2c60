"""A fleet and its plan, with everything that is shown of them."""

from dataclasses import dataclass

from tpuplan.model.circuit import SwitchChange
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem
from tpuplan.results.slice_figures import PlanFigures
from tpuplan.results.status import Status


@dataclass(frozen=True)
class Report:
    fleet: Fleet
    plan: Plan
    status: Status
    figures: PlanFigures
    changes: tuple[SwitchChange, ...]
    problems: tuple[Problem, ...]  # why the plan no longer holds on this fleet
