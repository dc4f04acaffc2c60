"""Fleets and requests, from files and from command-line text."""

from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from tpuplan.files.fleet.reader import read_fleet
from tpuplan.files.paths import PathText
from tpuplan.files.reading.document import open_document
from tpuplan.files.requests.sources import read_sound_requests
from tpuplan.model.address import resolve_any
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, Warn, refusing
from tpuplan.model.request import Request


def load_fleet(path: PathText, *, warn: Warn | None = None) -> Fleet:
    """Read a fleet file. Raises `TpuplanError` with every problem; warnings go to `warn`."""
    document = open_document(Path(path), "fleet")
    fleet = read_fleet(document)
    document.raise_errors()
    if warn:
        for problem in document.problems:
            warn(problem)
    return fleet


def load_requests(
    path: PathText | Iterable[PathText], fleet: Fleet | None = None, *, previous: Plan | None = None
) -> list[Request]:
    """Read requests files and folders as one list. A fleet checks the pods and cubes named."""
    paths = [path] if isinstance(path, str | PathLike) else path
    requests, problems = read_sound_requests(map(Path, paths), fleet, previous)
    if problems:
        raise TpuplanError(problems)
    return requests


def load_inputs(
    fleet_path: PathText, requests_paths: Sequence[PathText], previous: Plan | None, warn: Warn
) -> tuple[Fleet, list[Request] | None]:
    """The fleet and the requests, with the problems of all the files at once."""
    problems: list[Problem] = []
    fleet, requests = None, None
    try:
        fleet = load_fleet(fleet_path, warn=warn)
    except TpuplanError as error:
        problems += error.problems
    try:
        requests = (
            load_requests(requests_paths, fleet, previous=previous) if requests_paths else None
        )
    except TpuplanError as error:
        problems += error.problems
    if fleet is None or problems:
        raise TpuplanError(problems)
    return fleet, requests


def with_failed(fleet: Fleet, addresses: Iterable[str]) -> Fleet:
    with refusing("--fail"):
        failures = [resolve_any(fleet, address) for address in addresses]
    return fleet.with_failures(failures) if failures else fleet
