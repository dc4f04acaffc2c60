from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tpuplan.api.load import load_fleet, load_requests
from tpuplan.api.size import default_generation, size, write_fleet
from tpuplan.cli import estimates, options, output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.model.economics import Economics
from tpuplan.model.generation import parse_generation
from tpuplan.model.problem import refusal
from tpuplan.model.reliability import DEFAULT_HOST_AVAILABILITY, Availability
from tpuplan.text.units import YEAR
from tpuplan.views.sizing import sizing_data, sizing_records, sizing_view

_BY_GENERATION = ("chip_watts", "idle_watts", "chip_price", "pod_price")


@click.command("size")
@click.argument("requests", type=PATH)
@click.option("--fleet", type=PATH, metavar="FILE", help="Also say how much is still to buy.")
@click.option(
    "--generation", metavar="G", help="For requests that name none.  [default: the fleet's, or v4]"
)
@estimates.confidence_option
@click.option(
    "--growth", default="1", metavar="X", help="The yearly factor in slice count, such as 1.5."
)
@click.option(
    "--years", type=click.IntRange(1, 30), metavar="N", help="[default: 5 with --growth, else 1]"
)
@click.option(
    "--host-availability",
    metavar="A",
    help=f"The share of time that a host is up.  [default: {DEFAULT_HOST_AVAILABILITY}]",
)
@options.optics_options
@options.lifetime_options
@click.option(
    "--chip-watts", multiple=True, metavar="[G=]W", help="A chip at work. Public only for v4."
)
@click.option("--idle-watts", multiple=True, metavar="[G=]W", help="A spare chip.")
@click.option(
    "--pue",
    default=str(Economics.pue),
    show_default=True,
    metavar="X",
    help="Power usage effectiveness.",
)
@click.option(
    "--grid-intensity",
    default=str(Economics.grid_kg_per_kwh),
    show_default=True,
    metavar="KG",
    help="kg of CO2e a kWh.",
)
@click.option(
    "--chip-price",
    multiple=True,
    metavar="[G=]PRICE",
    help="A chip, with its share of host and rack.",
)
@click.option("--pod-price", multiple=True, metavar="[G=]PRICE", help="One pod's 48 switches.")
@click.option("--kwh-price", metavar="PRICE", help="Electricity.")
@click.option(
    "--lifetime",
    default=f"{Economics.lifetime_years}y",
    show_default=True,
    metavar="T",
    help="The time over which a price is spread.",
)
@click.option(
    "--upkeep", default="0", metavar="SHARE", help="Yearly running costs, as a share of the price."
)
@click.option(
    "--write-fleet",
    "proposal",
    type=PATH,
    metavar="FILE",
    help="Write the answer, for the last year, as a fleet file.",
)
@estimates.seed_option
@framed("csv")
def command(requests: Path, fleet: Path | None, form: str, **given: Any) -> None:
    """Give the fewest cubes and pods found to serve REQUESTS, with their costs.

    \b
    Example:
      tpuplan size requests.yaml --growth 1.5 --years 4 --fleet fleet.yaml
    """
    inventory = load_fleet(fleet, warn=output.warn) if fleet else None
    generation = default_generation(given["generation"], inventory)
    growth = options.number(given["growth"], "growth", 0.01)
    host = (options.availabilities(given, "host") or [DEFAULT_HOST_AVAILABILITY])[0]
    with output.progress("Sizing") as progress:
        result = size(
            load_requests(requests),
            default=generation,
            parts=Availability(host, *options.optics(given)),
            confidence=options.share(given["confidence"], "confidence"),
            growth=growth,
            years=given["years"] or (1 if growth == 1 else 5),
            economics=_economics(given, generation),
            fleet=inventory,
            seed=given["seed"],
            progress=progress,
        )
    result = replace(
        result, assumptions=(*result.assumptions, *options.published_rates_used(given))
    )
    if path := given["proposal"]:
        write_fleet(result, path)
        output.wrote()
        output.tell(f"Wrote {path}")
    if form == "json":
        output.show_json(sizing_data(result))
    elif form == "csv":
        estimates.show_sheet(sizing_records(result), result.assumptions)
    else:
        output.show(sizing_view(result))


def _economics(given: options.Given, generation: str) -> Economics:
    def by_generation(name: str) -> dict[str, float]:
        entries = (text.rpartition("=") for text in given[name])
        return {
            parse_generation(chip or generation).name: options.number(text, name)
            for chip, _, text in entries
        }

    if not (lifetime := options.duration(given, "lifetime")):
        raise refusal("bad-value", "--lifetime must be more than 0; write one like 5y")
    if (grid := options.number(given["grid_intensity"], "grid_intensity")) > 3:
        raise refusal(
            "bad-value", f"--grid-intensity is in kg a kWh; did you mean {grid / 1000:g}?"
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
