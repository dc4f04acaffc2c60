"""Fleets and requests, from files and from command-line text."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from tpuplan.files.fleet.reader import read_fleet
from tpuplan.files.paths import PathText
from tpuplan.files.requests.sources import read_sound_requests
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import TpuplanError, Warn
from tpuplan.model.request import Request
from tpuplan.reading.document import open_document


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
