"""The settings for power, carbon and cost."""

from math import inf

from tpuplan.api import settings
from tpuplan.api.settings import Given
from tpuplan.model.economics import Economics
from tpuplan.model.generation import parse_generation
from tpuplan.model.problem import refusal
from tpuplan.text.units import YEAR

_DIRTIEST_GRID = 3
_BY_GENERATION = ("chip_watts", "idle_watts", "chip_price", "pod_price")
PRICE_DEFAULTS: Given = {
    **dict.fromkeys(_BY_GENERATION, ()),
    "pue": str(Economics.pue),
    "grid_intensity": str(Economics.grid_kg_per_kwh),
    "kwh_price": None,
    "lifetime": f"{Economics.lifetime_years}y",
    "upkeep": "0",
}


def economics(given: Given, generation: str) -> Economics:
    def by_generation(name: str) -> dict[str, float]:
        entries = (text.rpartition("=") for text in given[name])
        return {
            parse_generation(chip or generation).name: settings.number(text, name)
            for chip, _, text in entries
        }

    if not (lifetime := settings.duration(given, "lifetime")):
        raise refusal("bad-value", "--lifetime must be more than 0; write one like 5y")
    grid = settings.number(given["grid_intensity"], "grid_intensity", -inf, inf)
    if not 0 <= grid <= _DIRTIEST_GRID:
        meant = f". Did you mean {grid / 1000:g}?" if 0 < grid <= 1000 * _DIRTIEST_GRID else ""
        span = f"0 to {_DIRTIEST_GRID} kg a kWh"
        raise refusal(
            "bad-value", f"--grid-intensity: {grid:g} is out of range; give {span}{meant}"
        )
    chip_watts, idle_watts, chip_price, pod_price = map(by_generation, _BY_GENERATION)
    return Economics(
        settings.number(given["pue"], "pue", 1),
        grid,
        chip_watts,
        idle_watts,
        chip_price,
        pod_price,
        None if given["kwh_price"] is None else settings.number(given["kwh_price"], "kwh_price"),
        lifetime / YEAR,
        settings.share(given["upkeep"], "upkeep"),
    )
