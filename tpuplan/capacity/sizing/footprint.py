"""The power, energy, carbon and cost of a layout."""

from collections.abc import Sequence

from tpuplan.model.economics import Economics
from tpuplan.model.generation import Generation
from tpuplan.results.sizing import CostRates, Layout, PodOrder, Purchase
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
    useful: float,
    chip: Generation,
    economics: Economics,
    orders: Sequence[PodOrder] | None,
    *,
    has_switches: bool,
) -> Purchase:
    """`chips` work all year, and that share of their time is useful. `orders` add to a fleet."""

    def amount(per_year: float) -> CostRates:
        if not useful:
            return CostRates(per_year, None, None)
        per_chip_hour = per_year / (chips * useful * HOURS_A_YEAR)
        return CostRates(per_year, per_chip_hour, per_chip_hour / (chip.bf16_tflops / 1000))

    def price_of(cubes: int, pods: int) -> float | None:
        if chip.name not in economics.chip_price:
            return None
        switches = has_switches * pods * economics.pod_price.get(chip.name, 0)
        return cubes * CUBE_CHIPS * economics.chip_price[chip.name] + switches

    power = energy = carbon = cost = None
    if watts := watts_of(chip.name, economics):
        spare = layout.cubes * CUBE_CHIPS - chips
        power = (chips * watts[0] + spare * watts[1]) * economics.pue / 1000
        energy = amount(power * HOURS_A_YEAR)
        carbon = amount(energy.per_year * economics.grid_kg_per_kwh)
    if (price := price_of(layout.cubes, layout.pods)) is not None:
        electricity = energy.per_year * (economics.kwh_price or 0) if energy else 0
        cost = amount(price * (1 / economics.lifetime_years + economics.upkeep) + electricity)
    cubes, pods = sum(o.added for o in orders or ()), sum(not o.pod for o in orders or ())
    return Purchase(
        layout,
        layout.cubes - -(-chips // CUBE_CHIPS),
        None if orders is None else cubes,
        None if orders is None else pods,
        power,
        energy,
        carbon,
        cost,
        price,
        None if orders is None else price_of(cubes, pods),
        useful,
        None if orders is None else tuple(order for order in orders if order.added),
    )
