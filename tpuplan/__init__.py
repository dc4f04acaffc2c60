"""Plan slices and switch programs for optically reconfigurable ML supercomputers.

The names in `__all__` are the public API; docs/python-api.md describes them.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tpuplan.api.adopt import adopt
    from tpuplan.api.allocate import allocate
    from tpuplan.api.analyze import analyze
    from tpuplan.api.apply import apply
    from tpuplan.api.drift import drift
    from tpuplan.api.emulate import emulate
    from tpuplan.api.load import load_fleet, load_requests
    from tpuplan.api.log import log
    from tpuplan.api.mark import mark
    from tpuplan.api.plans import PlanStore, load_plan, save_plan
    from tpuplan.api.requests import make_request
    from tpuplan.api.rollback import rollback
    from tpuplan.api.routes import routes
    from tpuplan.api.shapes import shapes
    from tpuplan.api.simulate import simulate
    from tpuplan.api.size import size
    from tpuplan.api.status import part_status, slice_status, status
    from tpuplan.api.sync import sync
    from tpuplan.api.validate import validate
    from tpuplan.api.verify import verify
    from tpuplan.capacity.goodput.table import goodput
    from tpuplan.model.fleet import Fleet
    from tpuplan.model.options import Options
    from tpuplan.model.plan import Plan, Slice
    from tpuplan.model.problem import Problem, TpuplanError
    from tpuplan.model.request import Request
    from tpuplan.results.allocation import Allocation
    from tpuplan.results.verdict import Verdict

__version__ = "1.1.0"
__all__ = [
    "Allocation",
    "Fleet",
    "Options",
    "Plan",
    "PlanStore",
    "Problem",
    "Request",
    "Slice",
    "TpuplanError",
    "Verdict",
    "adopt",
    "allocate",
    "analyze",
    "apply",
    "drift",
    "emulate",
    "goodput",
    "load_fleet",
    "load_plan",
    "load_requests",
    "log",
    "make_request",
    "mark",
    "part_status",
    "rollback",
    "routes",
    "save_plan",
    "shapes",
    "simulate",
    "size",
    "slice_status",
    "status",
    "sync",
    "validate",
    "verify",
]

# Loaded on first use, so that `tpuplan --help` pays for none of them.
_HOMES = {
    "api.adopt": ("adopt",),
    "api.allocate": ("allocate",),
    "api.analyze": ("analyze",),
    "api.apply": ("apply",),
    "api.drift": ("drift",),
    "api.emulate": ("emulate",),
    "capacity.goodput.table": ("goodput",),
    "api.load": ("load_fleet", "load_requests"),
    "api.log": ("log",),
    "api.mark": ("mark",),
    "api.plans": ("PlanStore", "load_plan", "save_plan"),
    "api.requests": ("make_request",),
    "api.rollback": ("rollback",),
    "api.routes": ("routes",),
    "api.shapes": ("shapes",),
    "api.simulate": ("simulate",),
    "api.size": ("size",),
    "api.status": ("part_status", "slice_status", "status"),
    "api.sync": ("sync",),
    "api.validate": ("validate",),
    "api.verify": ("verify",),
    "model.fleet": ("Fleet",),
    "model.options": ("Options",),
    "model.plan": ("Plan", "Slice"),
    "model.problem": ("Problem", "TpuplanError"),
    "model.request": ("Request",),
    "results.allocation": ("Allocation",),
    "results.verdict": ("Verdict",),
}


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"tpuplan.{module}"), name)
    raise AttributeError(f"module 'tpuplan' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
