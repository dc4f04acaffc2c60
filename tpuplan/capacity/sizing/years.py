"""The fleet that a demand needs, year by year."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tpuplan.capacity.sizing.assumptions import assumptions_of
from tpuplan.capacity.sizing.buyer import Buyer, chip_of
from tpuplan.capacity.sizing.growth import grown
from tpuplan.capacity.sizing.sites import owned_pools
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
    stated: str | None,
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
    today = _by_generation(requests, stated, fleet)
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
    return Sizing(confidence, tuple(rows), tuple(assumptions), reliability, bool(fleet))


def default_generation(stated: str | None, fleet: Fleet | None) -> str:
    """For requests that name none: the stated one, or the fleet's only one, or v4."""
    owned = {pod.generation.name for pod in fleet.pods} if fleet else set()
    return parse_generation(stated or (owned.pop() if len(owned) == 1 else "v4")).name


def _by_generation(
    requests: Sequence[Request], stated: str | None, fleet: Fleet | None
) -> dict[str, Counter[Request]]:
    """One that names none takes the stated one, or else any of the fleet's that has room."""
    usual, kinds = default_generation(stated, fleet), Counter[Request]()
    for request in requests:
        pods = tuple(pod.name for pod in map(fleet.pod, request.pods) if pod) if fleet else ()
        alike = Request(
            "",
            request.shape,
            request.wiring,
            count=request.count,
            resilient=request.resilient,
            pods=pods,
            generation=request.generation or (usual if stated and not pods else None),
            zone=request.zone,
            reservation=request.reservation,
        )
        kinds[alike] += request.count
    demands: defaultdict[str, Counter[Request]] = defaultdict(Counter)
    for pool in owned_pools(kinds, fleet.pods if fleet else (), usual):
        for kind, count in pool.slices.items():
            name = pool.pods[0].generation.name if pool.pods else kind.generation or usual
            with refusing(next(r.name for r in requests if r.shape == kind.shape)):
                check_fits_a_pod(kind.shape.chips, chip_of(name, fleet).max_cubes)
            demands[name][replace(kind, generation=None)] += count
    return demands
