"""The options for power, carbon and cost."""

from collections.abc import Callable
from typing import Any

import click

from tpuplan.api.prices import PRICE_DEFAULTS
from tpuplan.cli import options

_OPTIONS: list[Callable[[Any], Any]] = [
    click.option(
        "--chip-watts", multiple=True, metavar="[G=]W", help="A chip at work. Public only for v4."
    ),
    click.option("--idle-watts", multiple=True, metavar="[G=]W", help="A spare chip."),
    click.option(
        "--pue",
        default=PRICE_DEFAULTS["pue"],
        show_default=True,
        metavar="X",
        help="Power usage effectiveness.",
    ),
    click.option(
        "--grid-intensity",
        default=PRICE_DEFAULTS["grid_intensity"],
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
        default=PRICE_DEFAULTS["lifetime"],
        show_default=True,
        metavar="T",
        help="The time over which a price is spread.",
    ),
    click.option(
        "--upkeep",
        default=PRICE_DEFAULTS["upkeep"],
        metavar="SHARE",
        help="Yearly running costs, as a share of the price.",
    ),
]


def price_options(command: options.Command) -> options.Command:
    return options.with_options(command, _OPTIONS)
