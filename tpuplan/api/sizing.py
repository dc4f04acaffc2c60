"""The fleet that a demand needs, year by year."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from math import ceil

from tpuplan.api.goodput import check_confidence
from tpuplan.capacity.sizing.footprint import purchase, watts_of
from tpuplan.capacity.sizing.layouts import Sizer, cubes_in, demand_of
from tpuplan.model import limits
from tpuplan.model.economics import Economics
from tpuplan.model.fleet import Fleet
from tpuplan.model.generation import GENERATIONS, Generation, parse_generation
from tpuplan.model.problem import refusing
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import Availability
from tpuplan.model.request import Request
from tpuplan.model.shape_names import check_fits_a_pod
from tpuplan.results.sizing import Layout, Purchase, Sizing, SizingRow
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import given_share_text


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
        tuple(_assumptions(sorted(demands), parts, confidence, growth, economics, fleet)),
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


def _assumptions(
    generations: Sequence[str],
    parts: Availability,
    confidence: float,
    growth: float,
    economics: Economics,
    fleet: Fleet | None,
) -> Iterator[str]:
    ups = ", ".join(
        f"{part} {given_share_text(up)}"
        for part, up in zip(
            ("hosts", "links", "switches"), (parts.host, parts.link, parts.switch), strict=True
        )
    )
    yield (
        f"All slices run at once with probability {given_share_text(confidence)} or more. "
        f"Parts fail independently, and are up: {ups}."
    )
    yield "The cubes shown are proved enough. They are proved the fewest where they meet the bound."
    yield "Static spares are whole blocks. Sub-cube slices are packed into whole cubes."
    if growth != 1:
        yield f"The count of each shape grows {growth:g}x a year, rounded up."
    if fleet:
        yield (
            "To buy: against all the fleet's cubes of that generation, mended and installed, "
            "if they can be racked anew."
        )
    for name in generations:
        if watts := watts_of(name, economics):
            yield (
                f"A {name} chip draws {watts[0]:g} W at work and {watts[1]:.4g} W as a spare; "
                "hosts and optics are left out."
            )
        else:
            yield (
                f"No power figure is public for {name}: give --chip-watts for energy, "
                "carbon and cost."
            )
        if name not in economics.chip_price or economics.kwh_price is None:
            yield f"No cost for {name}: that needs your --chip-price and --kwh-price."
    yield (
        f"PUE {economics.pue:g}, and {economics.grid_kg_per_kwh:g} kg CO2e a kWh. "
        "Every requested chip works all year; PFLOP-hours are at peak bf16."
    )
    if economics.chip_price and not economics.pod_price:
        yield "The switches are priced at nothing, which favours OCS: give --pod-price."
    if economics.chip_price:
        yield (
            f"Cost: the price over {economics.lifetime_years:g} years, "
            f"{given_share_text(economics.upkeep)} of it a year in upkeep, and electricity."
        )
