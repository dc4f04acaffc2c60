"""What a sizing takes for granted, in words."""

from collections.abc import Iterator, Sequence

from tpuplan.capacity.racks import static_assumptions
from tpuplan.capacity.sizing.footprint import watts_of
from tpuplan.model.economics import Economics
from tpuplan.model.fleet import Fleet
from tpuplan.model.reliability import Reliability
from tpuplan.model.reliability_words import fit_sentences, reliability_sentence
from tpuplan.model.request import Request
from tpuplan.results.sizing import Basis, SizingRow
from tpuplan.text.units import given_share_text
from tpuplan.text.words import listed


def assumptions_of(
    rows: Sequence[SizingRow],
    requests: Sequence[Request],
    reliability: Reliability,
    confidence: float,
    growth: float,
    economics: Economics,
    fleet: Fleet | None,
    seed: int,
) -> Iterator[str]:
    yield reliability_sentence(reliability)
    yield from fit_sentences(reliability)
    yield (
        f"At any one instant, all slices run with probability {given_share_text(confidence)} or "
        "more, if parts fail independently. For the rest of the time the fleet is short."
    )
    yield (
        "With OCS any slice may go to any pod, as `allocate` places it. Sub-cube slices also use "
        "cubes with a dead host."
    )
    yield from static_assumptions(requests)
    yield "No fleet can do with fewer cubes than `at least`. The cubes shown are the fewest found."
    bases = {bought.layout.basis for row in rows for bought in (row.ocs, row.static) if bought}
    if Basis.SAMPLED in bases:
        yield (
            f"A chance with a range is sampled, with seed {seed}. The cubes are bought on the "
            "lower end of its 95% interval."
        )
    if Basis.BOUND in bases:
        yield "A chance with ≥ is a lower bound."
    sites = {(row.generation, site) for row in rows if row.ocs for site in row.ocs.layout.sites}
    if len(sites) > 1:
        yield "Each generation, zone and reservation has its own spares, and a share of the risk."
    if any(request.least < request.count for request in requests):
        yield "A gang with `min_count` is bought for whole."
    if pinned := [request.name for request in requests if request.pods or request.cubes]:
        but = ", but for `pods` in what is to buy" if fleet else ""
        yield f"`pods` and `cubes` are ignored{but}: {listed(pinned)}."
    if growth != 1:
        yield f"The chips asked grow {growth:g}x a year, rounded up to a whole slice."
    yield "Useful is an estimate, as `goodput` makes it, with each slice a job of its own."
    yield from cost_assumptions(sorted({row.generation.name for row in rows}), economics, fleet)


def cost_assumptions(
    generations: Sequence[str], economics: Economics, fleet: Fleet | None
) -> Iterator[str]:
    if fleet:
        yield (
            "To buy: the fewest found to add to the fleet's pods or in new ones, with no cube "
            "moved. All of its cubes count, as if mended, installed and free."
        )
    for name in generations:
        if watts := watts_of(name, economics):
            yield (
                f"A {name} chip draws {watts[0]:g} W at work and {watts[1]:.4g} W as a spare; "
                "hosts and optics are left out."
            )
        else:
            yield f"No power figure is public for {name}: give --chip-watts for energy and carbon."
        if name not in economics.chip_price:
            yield f"No cost for {name}: that needs your --chip-price {name}=PRICE."
        elif not watts or economics.kwh_price is None:
            needs = ["--chip-watts"] * (not watts) + ["--kwh-price"] * (economics.kwh_price is None)
            yield f"The cost of {name} leaves out electricity: that needs {listed(needs)}."
    yield (
        f"PUE {economics.pue:g}, and {economics.grid_kg_per_kwh:g} kg CO2e a kWh. "
        "Every requested chip draws power all year; PFLOP-hours are at peak bf16."
    )
    if economics.chip_price and not economics.pod_price:
        yield "The switches are priced at nothing, which favours OCS: give --pod-price."
    if economics.chip_price:
        yield (
            f"Cost: the price over {economics.lifetime_years:g} years, "
            f"{given_share_text(economics.upkeep)} of it a year in upkeep, and electricity."
        )
