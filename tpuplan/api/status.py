"""The state of a fleet, of one part of it, or of one slice."""

from tpuplan.model.address import find_pod, resolve_any
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import refusing
from tpuplan.placement.explain import one_part
from tpuplan.placement.explain.one_slice import slice_status
from tpuplan.placement.explain.status import status_of
from tpuplan.results.status import PartStatus, Status

__all__ = ["part_status", "slice_status", "status"]


def status(fleet: Fleet, plan: Plan | None = None) -> Status:
    """What is used, free and failed, what waits, and what still fits."""
    return status_of(fleet, plan)


def part_status(fleet: Fleet, plan: Plan, address: str) -> PartStatus:
    """What runs on a host, chip, cube, link, port or switch, and whether it is safe to pull."""
    with refusing("--part"):
        part = resolve_any(fleet, address)
    return one_part.part_status(fleet, plan, find_pod(fleet, part.pod), part)
