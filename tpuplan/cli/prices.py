"""The options for power, carbon and cost."""

from collections.abc import Callable
from math import inf
from typing import Any

import click

from tpuplan.cli import options
from tpuplan.model.economics import Economics
from tpuplan.model.generation import parse_generation
from tpuplan.model.problem import refusal
from tpuplan.text.units import YEAR

_DIRTIEST_GRID = 3
_BY_GENERATION = ("chip_watts", "idle_watts", "chip_price", "pod_price")
_OPTIONS: list[Callable[[Any], Any]] = [
    click.option(
        "--chip-watts", multiple=True, metavar="[G=]W", help="A chip at work. Public only for v4."
    ),
    click.option("--idle-watts", multiple=True, metavar="[G=]W", help="A spare chip."),
    click.option(
        "--pue",
        default=str(Economics.pue),
        show_default=True,
        metavar="X",
        help="Power usage effectiveness.",
    ),
    click.option(
        "--grid-intensity",
        default=str(Economics.grid_kg_per_kwh),
        show_default=True,
        metavar="KG",
        help="kg of CO2e a kWh.",
    ),
    click.option(
        "--chip-price",
        multiple=True,
        metavar="[G=]PRICE",
        help="A chip, with its share of host and rack.",
    ),
    click.option("--pod-price", multiple=True, metavar="[G=]PRICE", help="One pod's 48 switches."),
    click.option("--kwh-price", metavar="PRICE", help="Electricity."),
    click.option(
        "--lifetime",
        default=f"{Economics.lifetime_years}y",
        show_default=True,
        metavar="T",
        help="The time over which a price is spread.",
    ),
    click.option(
        "--upkeep",
        default="0",
        metavar="SHARE",
        help="Yearly running costs, as a share of the price.",
    ),
]


def price_options(command: options.Command) -> options.Command:
    return options.with_options(command, _OPTIONS)


def economics(given: options.Given, generation: str) -> Economics:
    def by_generation(name: str) -> dict[str, float]:
        entries = (text.rpartition("=") for text in given[name])
        return {
            parse_generation(chip or generation).name: options.number(text, name)
            for chip, _, text in entries
        }

    if not (lifetime := options.duration(given, "lifetime")):
        raise refusal("bad-value", "--lifetime must be more than 0; write one like 5y")
    grid = options.number(given["grid_intensity"], "grid_intensity", -inf, inf)
    if not 0 <= grid <= _DIRTIEST_GRID:
        meant = f". Did you mean {grid / 1000:g}?" if 0 < grid <= 1000 * _DIRTIEST_GRID else ""
        span = f"0 to {_DIRTIEST_GRID} kg a kWh"
        raise refusal(
            "bad-value", f"--grid-intensity: {grid:g} is out of range; give {span}{meant}"
        )
    chip_watts, idle_watts, chip_price, pod_price = map(by_generation, _BY_GENERATION)
    return Economics(
        options.number(given["pue"], "pue", 1),
        grid,
        chip_watts,
        idle_watts,
        chip_price,
        pod_price,
        None if given["kwh_price"] is None else options.number(given["kwh_price"], "kwh_price"),
        lifetime / YEAR,
        options.share(given["upkeep"], "upkeep"),
    )
