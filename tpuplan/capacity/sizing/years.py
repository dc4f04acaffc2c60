"""The fleet that a demand needs, year by year."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil

from tpuplan.capacity.sizing.assumptions import assumptions_of
from tpuplan.capacity.sizing.footprint import purchase
from tpuplan.capacity.sizing.layouts import Sizer, cubes_in, demand_of
from tpuplan.model import limits
from tpuplan.model.economics import Economics
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import GENERATIONS, Generation, parse_generation
from tpuplan.model.problem import refusing
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import Availability, check_confidence
from tpuplan.model.request import Request
from tpuplan.model.shape_names import check_fits_a_pod
from tpuplan.results.sizing import Layout, Purchase, Sizing, SizingRow
from tpuplan.text.bad_value import BadValue


def size(
    requests: Sequence[Request],
    *,
    default: str,
    parts: Availability,
    confidence: float,
    growth: float,
    years: int,
    economics: Economics,
    fleet: Fleet | None,
    progress: Progress,
) -> Sizing:
    demands: defaultdict[str, Counter[Request]] = defaultdict(Counter)
    with refusing():
        check_confidence(confidence)
        if not requests:
            raise BadValue("missing-key", "the requests file asks for no slice; add some")
    for request in requests:
        homes = (
            [pod.generation.name for pod in map(fleet.pod, request.pods) if pod] if fleet else []
        )
        name = request.generation or (default if default in homes or not homes else homes[0])
        with refusing(request.name):
            check_fits_a_pod(request.shape.chips, _chip(name, fleet).max_cubes)
        demands[name][Request("", request.shape, resilient=request.resilient)] += request.count
    each = confidence ** (1 / len(demands))
    rows = []
    for year in range(years):
        progress(year / years)
        for name, today in sorted(demands.items()):
            grown = {request: ceil(round(n * growth**year, 9)) for request, n in today.items()}
            rows.append(_row(year + 1, name, grown, parts, each, economics, fleet))
    return Sizing(
        confidence,
        tuple(rows),
        tuple(assumptions_of(sorted(demands), parts, confidence, growth, economics, fleet)),
    )


def default_generation(stated: str | None, fleet: Fleet | None) -> str:
    """For requests that name none: the stated one, or the fleet's only one, or v4."""
    owned = {pod.generation.name for pod in fleet.pods} if fleet else set()
    return parse_generation(stated or (owned.pop() if len(owned) == 1 else "v4")).name


def _chip(name: str, fleet: Fleet | None) -> Generation:
    """New pods are taken to be like the fleet's largest."""
    owned = [pod.generation for pod in fleet.pods if pod.generation.name == name] if fleet else []
    return max(owned, key=lambda chip: chip.max_cubes, default=GENERATIONS[name])


def _row(
    year: int,
    generation: str,
    slices: dict[Request, int],
    parts: Availability,
    confidence: float,
    economics: Economics,
    fleet: Fleet | None,
) -> SizingRow:
    chip, demand = _chip(generation, fleet), demand_of(slices.items())
    with refusing():
        if cubes_in(demand) > limits.CUBES:
            message = (
                f"year {year} is over the limit of {limits.CUBES:,} cubes; "
                "lower --growth or --years"
            )
            raise BadValue("limit", message)
    sizer = Sizer(chip.max_cubes, parts, all(request.resilient for request in slices))
    chips = sum(request.chips * count for request, count in slices.items())
    pods = [pod for pod in fleet.pods if pod.generation.name == generation] if fleet else []
    owned = (sum(len(pod.cubes) for pod in pods), len(pods)) if fleet else None

    def priced(layout: Layout | None, has_switches: bool) -> Purchase | None:
        return (
            purchase(layout, chips, chip, economics, owned, has_switches=has_switches)
            if layout
            else None
        )

    ocs = priced(sizer.switched(demand, confidence), has_switches=True)
    static = priced(sizer.static(demand, confidence), has_switches=False)
    bound = sizer.lower_bound(demand, confidence)
    return SizingRow(year, generation, sum(slices.values()), chips, bound, ocs, static)
