"""Plans, to and from their folders."""

from tpuplan.files.paths import PathText
from tpuplan.files.plan.store import PlanStore
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Warn
from tpuplan.results.allocation import Allocation

__all__ = ["PlanStore", "load_plan", "save_plan"]


def load_plan(path: PathText) -> Plan:
    """Read a plan folder that is as tpuplan wrote it."""
    return PlanStore(path).load()


def save_plan(
    allocation: Allocation, path: PathText, *, message: str = "", warn: Warn | None = None
) -> bool:
    """Write the plan folder, whole or not at all. False if there was nothing to change."""
    return PlanStore(path, warn=warn).save(allocation, message=message)
