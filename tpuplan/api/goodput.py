"""Exact goodput of a fleet, and what can be added to that table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from tpuplan.api import settings
from tpuplan.api.reliability import RELIABILITY_DEFAULTS, ReliabilityReader, gives_faults
from tpuplan.api.settings import Given, as_flags, usage
from tpuplan.capacity.goodput.deployment import deployments
from tpuplan.capacity.goodput.table import goodput_table
from tpuplan.capacity.planned_fleet import planned_fleet
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Warn
from tpuplan.model.progress import Progress, silent
from tpuplan.model.reliability import DEFAULT_CONFIDENCE, Reliability
from tpuplan.results.goodput import Goodput

_THE_PAPERS_HOSTS = "0.99", "0.995", "0.999"
_DEFAULTS: Given = {
    **RELIABILITY_DEFAULTS,
    **dict.fromkeys(("generation", "requests", "samples", "arrivals")),
    **dict.fromkeys(("host_availability", "column"), ()),
    "confidence": str(DEFAULT_CONFIDENCE),
    "repaired": False,
    "seed": 0,
}


def goodput(
    fleet: Fleet | None = None,
    *,
    generation: str | None = None,
    slice_chips: Sequence[int] = (),
    host_availability: Sequence[float] = (),
    link_availability: float | None = None,
    switch_availability: float | None = None,
    confidence: float = DEFAULT_CONFIDENCE,
    repaired: bool = False,
    warn: Warn | None = None,
    **keywords: Any,
) -> Goodput:
    """A row for each slice size and host availability. The keywords are the command's flags."""
    keywords |= {
        "generation": generation,
        "host_availability": host_availability,
        "link_availability": link_availability,
        "switch_availability": switch_availability,
        "confidence": confidence,
        "repaired": repaired,
    }
    given = as_flags(_DEFAULTS, keywords) | {"slice_chips": slice_chips}
    return goodput_of(fleet, given, warn, silent)


def goodput_of(fleet: Fleet | None, given: Given, warn: Warn | None, progress: Progress) -> Goodput:
    if given["column"] and not given["arrivals"]:
        raise usage("--column names a column of --arrivals; give that too.")
    cases, confidence = (
        _cases(fleet, given, warn),
        settings.share(given["confidence"], "confidence"),
    )
    terms = given["generation"], given["slice_chips"], cases, confidence
    result = goodput_table(fleet, *terms, repaired=given["repaired"])
    if given["requests"]:
        from tpuplan.api.load import load_requests
        from tpuplan.capacity.goodput.requests import with_requests  # it loads placement

        requests = load_requests(given["requests"], fleet)
        if not fleet:  # the one pod has no name of the user's
            requests = [replace(r, pods=(), zone=None, reservation=None) for r in requests]
        seen = planned_fleet(fleet, given["generation"], repaired=given["repaired"])
        result = with_requests(
            result, seen, requests, cases, given["samples"], given["seed"], progress
        )
    if given["arrivals"]:
        result = _with_arrivals(result, given["arrivals"], settings.headings(given["column"]))
    return result


def _cases(fleet: Fleet | None, given: Given, warn: Warn | None) -> list[Reliability]:
    """One for each availability of the hosts, the lowest first."""
    hosts = given["host_availability"] or (None,)
    if not (fleet or gives_faults(given)):
        hosts = _THE_PAPERS_HOSTS
    reader = ReliabilityReader(fleet, warn)
    cases = (reader.read({**given, "host_availability": host}) for host in hosts)
    by_host = {case.availability.host: case for case in cases}
    return [by_host[host] for host in sorted(by_host)]


def _with_arrivals(result: Goodput, path: Path, headings: Mapping[str, str]) -> Goodput:
    from tpuplan.files.traces.arrivals import read_arrivals

    assumption = (
        "A static pod starts on the day of its last cube; with OCS each cube works from its own."
    )
    found = tuple(deployments(read_arrivals(path, headings)))
    return replace(result, deployment=found, assumptions=(*result.assumptions, assumption))
