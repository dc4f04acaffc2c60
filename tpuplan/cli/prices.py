"""The options for power, carbon and cost."""

from tpuplan.api.prices import PRICE_DEFAULTS
from tpuplan.cli.flags import option, under

price_options = under(
    "Power and cost",
    option("--chip-watts [G=]W...", "A chip at work. Public only for v4."),
    option("--idle-watts [G=]W...", "A spare chip."),
    option("--pue X", "Power usage effectiveness.", default=PRICE_DEFAULTS["pue"]),
    option("--grid-intensity KG", "kg of CO2e a kWh.", default=PRICE_DEFAULTS["grid_intensity"]),
    option("--chip-price [G=]PRICE...", "A chip, with its share of host and rack."),
    option("--pod-price [G=]PRICE...", "One pod's 48 switches."),
    option("--kwh-price PRICE", "Electricity."),
    option(
        "--lifetime T", "The time over which a price is spread.", default=PRICE_DEFAULTS["lifetime"]
    ),
    option(
        "--upkeep SHARE",
        "Yearly running costs, as a share of the price.",
        default=PRICE_DEFAULTS["upkeep"],
    ),
)
