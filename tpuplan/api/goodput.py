"""Exact goodput of a fleet, and what can be added to that table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from tpuplan.api import settings
from tpuplan.api.settings import Given, usage
from tpuplan.capacity.goodput.deployment import deployments
from tpuplan.capacity.goodput.table import goodput, with_job
from tpuplan.capacity.planned_fleet import planned_fleet
from tpuplan.model.problem import Warn
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import Availability
from tpuplan.results.goodput import Goodput


def goodput_of(fleet: Path | None, given: Given, warn: Warn, progress: Progress) -> Goodput:
    """With all that the command can add to the table."""
    if given["column"] and not given["arrivals"]:
        raise usage("--column names a column of --arrivals; give that too.")
    costs, (link, switch) = settings.job_costs(given), settings.optics(given)
    inventory = requests = None
    if fleet or given["requests"]:
        from tpuplan.api.load import load_fleet, load_requests

        inventory = load_fleet(fleet, warn=warn) if fleet else None
        requests = load_requests(given["requests"], inventory) if given["requests"] else None
    result = goodput(
        inventory,
        generation=given["generation"],
        slice_chips=given["slice_chips"],
        host_availability=settings.availabilities(given, "host", mtbf_has_a_use=bool(costs)),
        link_availability=link,
        switch_availability=switch,
        confidence=settings.share(given["confidence"], "confidence"),
        repaired=given["repaired"],
    )
    result = replace(
        result, assumptions=(*result.assumptions, *settings.published_rates_used(given))
    )
    if costs:
        result = with_job(result, costs, settings.mtbf(given, "host"))
    if requests is not None:
        from tpuplan.capacity.goodput.requests import with_requests  # it loads placement

        seen = planned_fleet(inventory, given["generation"], repaired=given["repaired"])
        if not inventory:  # the one pod has no name of the user's
            requests = [
                replace(request, pods=(), zone=None, reservation=None) for request in requests
            ]
        optics = Availability(1, link, switch)
        result = with_requests(
            result, seen, requests, optics, given["samples"], given["seed"], progress
        )
    if given["arrivals"]:
        result = _with_arrivals(result, given["arrivals"], settings.headings(given["column"]))
    return result


def _with_arrivals(
    result: Goodput, path: Path, headings: Mapping[str, str] | None = None
) -> Goodput:
    from tpuplan.files.traces.arrivals import read_arrivals

    assumption = (
        "A static pod starts on the day of its last cube; with OCS each cube works from its own."
    )
    found = tuple(deployments(read_arrivals(path, headings)))
    return replace(result, deployment=found, assumptions=(*result.assumptions, assumption))
