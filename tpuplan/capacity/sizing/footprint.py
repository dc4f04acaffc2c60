"""The power, energy, carbon and cost of a layout."""

from tpuplan.model.economics import Economics
from tpuplan.model.generation import Generation
from tpuplan.results.sizing import CostRates, Layout, Purchase
from tpuplan.topology.cube import CUBE_CHIPS

HOURS_A_YEAR = 8760
# A v4 chip with its HBM (Jouppi et al.). No figure is public for later chips.
V4_WATTS, V4_IDLE_WATTS = 170, 90


def watts_of(generation: str, economics: Economics) -> tuple[float, float] | None:
    """At work and idle. An idle figure that is not given takes v4's share of the other."""
    working = economics.chip_watts.get(generation, V4_WATTS if generation == "v4" else None)
    if working is None:
        return None
    return working, economics.idle_watts.get(generation, working * V4_IDLE_WATTS / V4_WATTS)


def purchase(
    layout: Layout,
    chips: int,
    chip: Generation,
    economics: Economics,
    owned: tuple[int, int] | None,
    *,
    has_switches: bool,
) -> Purchase:
    """`chips` do useful work all year. `owned` is the cubes and pods that there already are."""

    def amount(per_year: float) -> CostRates:
        per_chip_hour = per_year / (chips * HOURS_A_YEAR)
        return CostRates(per_year, per_chip_hour, per_chip_hour / (chip.bf16_tflops / 1000))

    bought = layout.cubes * CUBE_CHIPS
    power = energy = carbon = cost = None
    if watts := watts_of(chip.name, economics):
        power = (chips * watts[0] + (bought - chips) * watts[1]) * economics.pue / 1000
        energy = amount(power * HOURS_A_YEAR)
        carbon = amount(energy.per_year * economics.grid_kg_per_kwh)
    if energy and chip.name in economics.chip_price and economics.kwh_price is not None:
        price = bought * economics.chip_price[chip.name]
        price += has_switches * layout.pods * economics.pod_price.get(chip.name, 0)
        yearly = price * (1 / economics.lifetime_years + economics.upkeep)
        cost = amount(yearly + energy.per_year * economics.kwh_price)
    return Purchase(
        layout,
        layout.cubes - -(-chips // CUBE_CHIPS),
        max(0, layout.cubes - owned[0]) if owned else None,
        max(0, layout.pods - owned[1]) if owned else None,
        power,
        energy,
        carbon,
        cost,
    )
