"""What a sizing takes for granted, in words."""

from collections.abc import Iterator, Sequence

from tpuplan.capacity.sizing.footprint import watts_of
from tpuplan.model.economics import Economics
from tpuplan.model.fleet import Fleet
from tpuplan.model.reliability import Availability
from tpuplan.model.request import Request
from tpuplan.results.sizing import Basis, SizingRow
from tpuplan.text.units import given_share_text
from tpuplan.text.words import listed


def assumptions_of(
    rows: Sequence[SizingRow],
    requests: Sequence[Request],
    parts: Availability,
    confidence: float,
    growth: float,
    economics: Economics,
    fleet: Fleet | None,
    seed: int,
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
    yield (
        "With OCS any slice may go to any pod, as `allocate` places it. On static wiring a torus "
        "takes any box of working cubes. Sub-cube slices also use cubes with a dead host."
    )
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
        yield "A gang with `min_count` is bought for whole; `goodput` counts it at that minimum."
    if pinned := [request.name for request in requests if request.pods or request.cubes]:
        yield f"`pods` and `cubes` name today's hardware, and are ignored: {listed(pinned)}."
    if growth != 1:
        yield f"The count of each shape grows {growth:g}x a year, rounded up."
    yield from cost_assumptions(sorted({row.generation.name for row in rows}), economics, fleet)


def cost_assumptions(
    generations: Sequence[str], economics: Economics, fleet: Fleet | None
) -> Iterator[str]:
    if fleet:
        yield (
            "To buy: against all the fleet's cubes of that generation, mended and installed, "
            "if they can be racked anew, in any zone."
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
