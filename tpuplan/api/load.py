"""Fleets and requests, from files and from command-line text."""

from collections.abc import Iterable
from pathlib import Path

from tpuplan.files.fleet.reader import read_fleet
from tpuplan.files.paths import PathText
from tpuplan.files.reading.document import open_document
from tpuplan.files.requests.reader import check_references, read_requests
from tpuplan.model import limits
from tpuplan.model.address import resolve_any
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import parse_generation
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, Warn, refusing
from tpuplan.model.request import Request, generation_of, spelling_of, wiring_of
from tpuplan.model.shape_names import parse_shape
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold, parse_keyword, parse_name
from tpuplan.topology.wiring import Wiring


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
    path: PathText, fleet: Fleet | None = None, *, previous: Plan | None = None
) -> list[Request]:
    """Read a requests file. Given a fleet, also check the pods and cubes that it names."""
    document = open_document(Path(path), "requests")
    requests = read_requests(document)
    if fleet:
        running = {fold(placed.request.name) for placed in previous.slices} if previous else set()
        check_references(document, requests, fleet, running)
    document.raise_errors()
    return list(requests.values())


def load_inputs(
    fleet_path: PathText, requests_path: PathText | None, previous: Plan | None, warn: Warn
) -> tuple[Fleet, list[Request] | None]:
    """Both input files, with the problems of both at once."""
    problems: list[Problem] = []
    fleet, requests = None, None
    try:
        fleet = load_fleet(fleet_path, warn=warn)
    except TpuplanError as error:
        problems += error.problems
    try:
        requests = load_requests(requests_path, fleet, previous=previous) if requests_path else None
    except TpuplanError as error:
        problems += error.problems
    if fleet is None or problems:
        raise TpuplanError(problems)
    return fleet, requests


def make_request(
    name: str,
    shape: str,
    *,
    wiring: str | None = None,
    priority: int = 0,
    resilient: bool = True,
    count: int = 1,
    generation: str | None = None,
    pods: Iterable[str] = (),
) -> Request:
    """A checked request, from the same words as an entry of a requests file."""
    with refusing():
        written = parse_shape(shape)
        if not 1 <= count <= limits.GANG or abs(priority) > limits.PRIORITY:
            message = f"count runs from 1 to {limits.GANG:,}, and priority to {limits.PRIORITY:,}"
            raise BadValue("limit", message)
        return Request(
            parse_name(name),
            written.shape,
            wiring_of(written, parse_keyword(Wiring, "wiring", wiring) if wiring else None),
            priority,
            resilient,
            count,
            generation_of(written, parse_generation(generation).name if generation else None),
            tuple(sorted(map(parse_name, [pods] if isinstance(pods, str) else pods))),
            written_as=spelling_of(written),
        )


def with_failed(fleet: Fleet, addresses: Iterable[str]) -> Fleet:
    with refusing("--fail"):
        failures = [resolve_any(fleet, address) for address in addresses]
    return fleet.with_failures(failures) if failures else fleet
