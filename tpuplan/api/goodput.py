"""Exact goodput of a fleet, and what can be added to that table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tpuplan.capacity.goodput.deployment import deployments
from tpuplan.capacity.goodput.table import goodput, with_job
from tpuplan.capacity.planned_fleet import planned_fleet
from tpuplan.results.goodput import Goodput

__all__ = ["goodput", "planned_fleet", "with_arrivals", "with_job"]


def with_arrivals(
    result: Goodput, path: Path, headings: Mapping[str, str] | None = None
) -> Goodput:
    from tpuplan.files.traces.arrivals import read_arrivals

    assumption = (
        "A static pod starts on the day of its last cube; with OCS each cube works from its own."
    )
    found = tuple(deployments(read_arrivals(path, headings)))
    return replace(result, deployment=found, assumptions=(*result.assumptions, assumption))
