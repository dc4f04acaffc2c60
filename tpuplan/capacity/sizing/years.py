"""The fleet that a demand needs, year by year."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from tpuplan.capacity.sizing.assumptions import assumptions_of
from tpuplan.capacity.sizing.buyer import Buyer, chip_of
from tpuplan.capacity.sizing.growth import grown
from tpuplan.model.economics import Economics
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import parse_generation
from tpuplan.model.problem import refusing
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import Reliability, check_confidence
from tpuplan.model.request import Request
from tpuplan.model.shape_names import check_fits_a_pod
from tpuplan.results.sizing import Sizing
from tpuplan.text.bad_value import BadValue


def size_for_requests(
    requests: Sequence[Request],
    *,
    default: str,
    reliability: Reliability,
    confidence: float,
    growth: float,
    years: int,
    economics: Economics,
    fleet: Fleet | None,
    seed: int,
    progress: Progress,
) -> Sizing:
    with refusing():
        check_confidence(confidence)
        if not requests:
            raise BadValue("missing-key", "the requests file asks for no slice; add some")
    today = _by_generation(requests, default, fleet)
    demands = [
        (year + 1, name, grown(slices, growth, year))
        for year in range(years)
        for name, slices in sorted(today.items())
    ]
    buyer = Buyer(reliability, confidence, len(today), economics, fleet, seed)
    rows = []
    for done, demand in enumerate(demands):
        progress(done / len(demands))
        rows.append(buyer.row(*demand))
    assumptions = assumptions_of(
        rows, requests, reliability, confidence, growth, economics, fleet, seed
    )
    return Sizing(confidence, tuple(rows), tuple(assumptions), reliability)


def default_generation(stated: str | None, fleet: Fleet | None) -> str:
    """For requests that name none: the stated one, or the fleet's only one, or v4."""
    owned = {pod.generation.name for pod in fleet.pods} if fleet else set()
    return parse_generation(stated or (owned.pop() if len(owned) == 1 else "v4")).name


def _by_generation(
    requests: Sequence[Request], default: str, fleet: Fleet | None
) -> dict[str, Counter[Request]]:
    demands: defaultdict[str, Counter[Request]] = defaultdict(Counter)
    for request in requests:
        pods = [pod for pod in map(fleet.pod, request.pods) if pod] if fleet else []
        homes = [pod.generation.name for pod in pods]
        name = request.generation or (default if default in homes or not homes else homes[0])
        with refusing(request.name):
            check_fits_a_pod(request.shape.chips, chip_of(name, fleet).max_cubes)
        alike = Request(
            "",
            request.shape,
            request.wiring,
            count=request.count,
            resilient=request.resilient,
            pods=tuple(pod.name for pod in pods),
            zone=request.zone,
            reservation=request.reservation,
        )
        demands[name][alike] += request.count
    return demands
