from pathlib import Path
from typing import Any

import click

from tpuplan.api.goodput import goodput_of
from tpuplan.cli import estimates, options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option, whole
from tpuplan.views.goodput import goodput_data, goodput_records, goodput_view


@click.command("goodput")
@click.argument("fleet", type=PATH, required=False)
@option("--generation G", "Of the one full pod (default v4), or of the FLEET's pods to count.")
@option("--slice-chips N...", "A slice size. Repeat it for more.", int)
@option("--host-availability A...", "The share of time that a host is up. Repeat it for more.")
@options.optics_options
@options.lifetime_options
@estimates.confidence_option
@option("--repaired", "Take today's failures as mended.")
@option("--requests FILE", "Give the chance that these can run.", PATH)
@option("--samples N", "States to sample where no closed form exists.", whole(1, 10**6))
@estimates.seed_option
@options.cost_options
@option("--arrivals FILE", "A CSV of the dates on which cubes arrive.", PATH)
@options.column_option("--arrivals", "date, cubes, cube or pod")
@estimates.plot_option
@options.all_option("request")
@framed("csv")
def command(fleet: Path | None, plot: Path | None, form: str, **given: Any) -> None:
    """Give exact goodput and availability, with optical switches beside static wiring.

    With no FLEET it is one full pod. A checkpoint or restart time adds one job's useful time.

    \b
    Examples:
      tpuplan goodput --plot goodput.png
      tpuplan goodput fleet.yaml --host-mtbf 1250d --host-mttr 2d
      tpuplan goodput --slice-chips 2048 --checkpoint-time 5m --restart-time 10m
    """
    with output.progress("Computing") as progress:
        result = goodput_of(fleet, given, output.warn, progress)
    if plot:
        from tpuplan.views.plots import goodput_plot

        estimates.save_plot(plot, goodput_plot(result, estimates.plot_kind(plot)))
    if form == "json":
        output.show_json(goodput_data(result))
    elif form == "csv":
        estimates.show_sheet(goodput_records(result), result.assumptions)
    else:
        output.show(goodput_view(result, everything=given["everything"]))
