from pathlib import Path
from typing import Any

import click

from tpuplan.api.goodput import goodput_of
from tpuplan.api.reliability import RELIABILITY_DEFAULTS
from tpuplan.cli import estimates, options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.cli.reliability import reliability_options
from tpuplan.views.goodput import goodput_data, goodput_records, goodput_view


@click.command("goodput", cls=SectionedCommand)
@click.argument("fleet", type=PATH, required=False)
@option("--generation G", "Of the one full pod (default v4), or of the FLEET's pods to count.")
@option("--slice-chips N...", "A slice size. Repeat it for more.", int)
@estimates.confidence_option
@option("--repaired", "Take today's failures as mended.")
@option("--requests FILE", "Give the chance that these can run.", PATH)
@option("--samples N", "States to sample where no closed form exists.", whole(1, 10**6))
@estimates.seed_option
@option("--arrivals FILE", "A CSV of the dates on which cubes arrive.", PATH)
@options.column_option("--arrivals", "date, cubes, cube or pod")
@estimates.plot_option
@options.all_option("request")
@reliability_options(many_hosts=True)
@framed("csv")
def command(fleet: Path | None, plot: Path | None, form: str, **given: Any) -> None:
    """Give exact goodput and availability, with optical switches beside static wiring.

    With no FLEET it is one full pod, and with no faults either, the table of the TPU v4 paper.

    \b
    Examples:
      tpuplan goodput --plot goodput.png
      tpuplan goodput fleet.yaml --host-mtbf 1250d --host-mttr 2d
      tpuplan goodput --slice-chips 2048 --checkpoint-time 5m --restart-time 10m
    """
    inventory = None
    if fleet:
        from tpuplan.api.load import load_fleet  # the paper's table does without its readers

        inventory = load_fleet(fleet, warn=output.warn)
    with output.progress("Computing") as progress:
        result = goodput_of(inventory, given, output.warn, progress)
    if plot:
        from tpuplan.views.plots import goodput_plot

        estimates.save_plot(plot, goodput_plot(result, estimates.plot_kind(plot)))
    if form == "json":
        output.show_json(goodput_data(result))
    elif form == "csv":
        estimates.show_sheet(goodput_records(result), result.assumptions)
    else:
        with_jobs = bool(fleet) or any(map(given.get, RELIABILITY_DEFAULTS))
        output.show(goodput_view(result, everything=given["everything"], with_jobs=with_jobs))
