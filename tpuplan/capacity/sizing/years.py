"""The fleet that a demand needs, year by year."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from math import ceil

from tpuplan.capacity.sizing.assumptions import assumptions_of
from tpuplan.capacity.sizing.bound import lower_bound
from tpuplan.capacity.sizing.demand import demand_of
from tpuplan.capacity.sizing.footprint import purchase
from tpuplan.capacity.sizing.layouts import Sizer
from tpuplan.model import limits
from tpuplan.model.economics import Economics
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import GENERATIONS, Generation, parse_generation
from tpuplan.model.problem import refusal, refusing
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import Availability, check_confidence
from tpuplan.model.request import Request
from tpuplan.model.shape_names import check_fits_a_pod
from tpuplan.results.sizing import Layout, Purchase, Site, Sizing, SizingRow
from tpuplan.text.bad_value import BadValue
from tpuplan.text.names import fold


def size_for_requests(
    requests: Sequence[Request],
    *,
    default: str,
    parts: Availability,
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
        (year + 1, name, _grown(slices, growth, year))
        for year in range(years)
        for name, slices in sorted(today.items())
    ]
    buyer = _Buyer(parts, confidence, len(today), economics, fleet, seed)
    rows = []
    for done, demand in enumerate(demands):
        progress(done / len(demands))
        rows.append(buyer.row(*demand))
    assumptions = assumptions_of(rows, requests, parts, confidence, growth, economics, fleet, seed)
    return Sizing(confidence, tuple(rows), tuple(assumptions))


def default_generation(stated: str | None, fleet: Fleet | None) -> str:
    """For requests that name none: the stated one, or the fleet's only one, or v4."""
    owned = {pod.generation.name for pod in fleet.pods} if fleet else set()
    return parse_generation(stated or (owned.pop() if len(owned) == 1 else "v4")).name


def chip_of(name: str, fleet: Fleet | None) -> Generation:
    """New pods are taken to be like the fleet's largest."""
    owned = [pod.generation for pod in fleet.pods if pod.generation.name == name] if fleet else []
    return max(owned, key=lambda chip: chip.max_cubes, default=GENERATIONS[name])


def owned_in(fleet: Fleet | None, generation: str) -> tuple[int, int] | None:
    """The cubes and the pods that there already are."""
    if fleet is None:
        return None
    pods = [pod for pod in fleet.pods if pod.generation.name == generation]
    return sum(len(pod.cubes) for pod in pods), len(pods)


def _by_generation(
    requests: Sequence[Request], default: str, fleet: Fleet | None
) -> dict[str, Counter[Request]]:
    demands: defaultdict[str, Counter[Request]] = defaultdict(Counter)
    for request in requests:
        homes = (
            [pod.generation.name for pod in map(fleet.pod, request.pods) if pod] if fleet else []
        )
        name = request.generation or (default if default in homes or not homes else homes[0])
        with refusing(request.name):
            check_fits_a_pod(request.shape.chips, chip_of(name, fleet).max_cubes)
        alike = Request(
            "",
            request.shape,
            resilient=request.resilient,
            zone=request.zone,
            reservation=request.reservation,
        )
        demands[name][alike] += request.count
    return demands


def _grown(slices: Counter[Request], growth: float, years: int) -> dict[Request, int]:
    # Years are taken in order, so the limit is met long before the power can overflow.
    grown = {request: max(1, ceil(round(n * growth**years, 9))) for request, n in slices.items()}
    if demand_of(grown.items(), optics_fail=False).cubes > limits.CUBES:
        mend = "lower --growth or --years" if years else "ask for fewer slices"
        raise refusal(
            "limit", f"year {years + 1} is over the limit of {limits.CUBES:,} cubes; {mend}"
        )
    return grown


@dataclass(frozen=True)
class _Buyer:
    parts: Availability
    confidence: float
    generations: int  # that share the risk
    economics: Economics
    fleet: Fleet | None
    seed: int

    def row(self, year: int, generation: str, slices: dict[Request, int]) -> SizingRow:
        chip, sites = chip_of(generation, self.fleet), by_site(slices)
        optics_fail, each = (
            self.parts.optics_fail,
            self.confidence ** (1 / len(sites) / self.generations),
        )
        sizers = {
            site: Sizer(
                demand_of(here.items(), optics_fail=optics_fail),
                chip.max_cubes,
                self.parts,
                each,
                self.seed,
            )
            for site, here in sites.items()
        }
        chips = sum(request.chips * count for request, count in slices.items())
        owned = owned_in(self.fleet, generation)

        def bought(layouts: dict[Site, Layout | None], has_switches: bool) -> Purchase | None:
            found = [replace(x, sites=(site,) * x.pods) for site, x in layouts.items() if x]
            if len(found) < len(layouts):
                return None
            layout = reduce(Layout.__add__, found)
            return purchase(layout, chips, chip, self.economics, owned, has_switches=has_switches)

        whole = demand_of(slices.items(), optics_fail=optics_fail)
        return SizingRow(
            year,
            chip,
            sum(slices.values()),
            chips,
            lower_bound(whole, self.parts, self.confidence),
            bought({site: sizer.switched() for site, sizer in sizers.items()}, has_switches=True),
            bought({site: sizer.static() for site, sizer in sizers.items()}, has_switches=False),
        )


def by_site(slices: Mapping[Request, int]) -> dict[Site, dict[Request, int]]:
    """A slice that may stand anywhere joins the first site that suits it."""
    sites: dict[Site, dict[Request, int]] = {}
    for request in sorted(slices, key=lambda r: (r.zone is None, not r.reservation, -r.chips)):
        site = next((site for site in sites if _suits(site, request)), Site())
        here = sites.pop(site, {}) | {request: slices[request]}
        zone = request.zone if site.zone is None else site.zone
        sites[Site(zone, site.reservation or request.reservation)] = here
    return sites


def _suits(site: Site, request: Request) -> bool:
    pairs = (site.zone, request.zone), (site.reservation, request.reservation)
    return all(has is None or asks is None or fold(has) == fold(asks) for has, asks in pairs)
