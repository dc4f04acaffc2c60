from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tpuplan.api.goodput import goodput, planned_fleet, with_job
from tpuplan.cli import estimates, options, output, traces
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.model.reliability import Availability
from tpuplan.views.goodput import goodput_data, goodput_records, goodput_view


@click.command("goodput")
@click.argument("fleet", type=PATH, required=False)
@click.option(
    "--generation",
    metavar="G",
    help="Of the one full pod (default v4), or of the FLEET's pods to count.",
)
@click.option(
    "--slice-chips", type=int, multiple=True, metavar="N", help="A slice size. Repeat it for more."
)
@click.option(
    "--host-availability",
    multiple=True,
    metavar="A",
    help="The share of time that a host is up. Repeat it for more.",
)
@options.optics_options
@options.lifetime_options
@estimates.confidence_option
@click.option("--repaired", is_flag=True, help="Take today's failures as mended.")
@click.option("--requests", type=PATH, metavar="FILE", help="Give the chance that these can run.")
@click.option(
    "--samples",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help="States to sample where no closed form exists.",
)
@estimates.seed_option
@options.cost_options
@click.option(
    "--arrivals", type=PATH, metavar="FILE", help="A CSV of the dates on which cubes arrive."
)
@traces.column_option("--arrivals", "date, cubes, cube or pod")
@estimates.plot_option
@click.option(
    "--all", "everything", is_flag=True, help="List every request, however many there are."
)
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
    if given["column"] and not given["arrivals"]:
        raise click.UsageError("--column names a column of --arrivals; give that too.")
    costs, (link, switch) = options.job_costs(given), options.optics(given)
    inventory = requests = None
    if fleet or given["requests"]:
        from tpuplan.api.load import load_fleet, load_requests

        inventory = load_fleet(fleet, warn=output.warn) if fleet else None
        requests = load_requests(given["requests"], inventory) if given["requests"] else None
    with output.progress("Computing") as progress:
        result = goodput(
            inventory,
            generation=given["generation"],
            slice_chips=given["slice_chips"],
            host_availability=options.availabilities(given, "host", mtbf_has_a_use=bool(costs)),
            link_availability=link,
            switch_availability=switch,
            confidence=options.share(given["confidence"], "confidence"),
            repaired=given["repaired"],
        )
        result = replace(
            result, assumptions=(*result.assumptions, *options.published_rates_used(given))
        )
        if costs:
            result = with_job(result, costs, options.mtbf(given, "host"))
        if requests is not None:
            from tpuplan.api.availability import with_requests

            seen = planned_fleet(inventory, given["generation"], repaired=given["repaired"])
            if not inventory:  # the one pod has no name of the user's
                requests = [
                    replace(request, pods=(), zone=None, reservation=None) for request in requests
                ]
            optics = Availability(1, link, switch)
            result = with_requests(
                result, seen, requests, optics, given["samples"], given["seed"], progress
            )
        if given["arrivals"]:
            from tpuplan.api.goodput import with_arrivals

            result = with_arrivals(result, given["arrivals"], traces.headings(given["column"]))
    if plot:
        from tpuplan.views.plots import goodput_plot

        estimates.save_plot(plot, goodput_plot(result, estimates.plot_kind(plot)))
    if form == "json":
        output.show_json(goodput_data(result))
    elif form == "csv":
        estimates.show_sheet(goodput_records(result), result.assumptions)
    else:
        output.show(goodput_view(result, everything=given["everything"]))
