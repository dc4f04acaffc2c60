from pathlib import Path
from typing import Any

import click

from tpuplan.api.load import load_fleet, load_requests
from tpuplan.api.settings import Given
from tpuplan.api.size import DEFAULTS, size_rows, write_fleet
from tpuplan.cli import estimates, options, output, prices, sweeps
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option, under, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.cli.reliability import reliability_options
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem
from tpuplan.model.request import Request
from tpuplan.results.sizing import Sizing
from tpuplan.text.words import listed
from tpuplan.views.sizing import sizing_data, sizing_records, sizing_view
from tpuplan.views.sizing_sweep import sizing_sweep, years_sweep


@click.command("size", cls=SectionedCommand)
@click.argument("requests", type=PATH, nargs=-1)
@under(
    "For a trace of jobs",
    option("--jobs TRACE", "Size for these jobs, by simulation.", PATH),
    option("--max-wait T", "The longest that a job of the trace may wait."),
    option("--percentile P", "Of the jobs' waits.", default=DEFAULTS["percentile"]),
    options.trace_options,
    options.queue_option,
    option(
        "--runs N",
        "Runs of the trace on each fleet.  [default: 4 to 100, by its length]",
        whole(2, 10_000),
    ),
)
@option("--fleet FILE", "Take its `reliability`, and say what is still to buy for it.", PATH)
@option("--generation G", "For requests that name none.  [default: the fleet's, or v4]")
@estimates.confidence_option
@option(
    "--growth X", "The yearly factor in the chips asked, such as 1.5.", default=DEFAULTS["growth"]
)
@option("--years N", "The years to size for.  [default: 5 with --growth, else 1]", whole(1, 30))
@prices.price_options
@option("--write-fleet FILE", "Write the last year's answer as a fleet.", PATH)
@under("Runs", estimates.seed_option, sweeps.dask_option, sweeps.sweep_option)
@estimates.plot_option
@reliability_options()
@framed("csv")
def command(fleet: Path | None, plot: Path | None, form: str, **given: Any) -> None:
    """Give the fewest cubes and pods found to serve REQUESTS, or a trace, with their costs.

    \b
    Examples:
      tpuplan size requests.yaml --growth 1.5 --years 4 --fleet fleet.yaml
      tpuplan size requests.yaml --sweep host-mttr=12h,2d,7d
      tpuplan size --jobs jobs.csv --max-wait 2h --write-fleet proposed.yaml
    """
    points = sweeps.grid(given, fixed=("fleet", "write-fleet"))
    _check_usage(given, plot)
    inventory = load_fleet(fleet, warn=output.warn) if fleet else None
    requests = load_requests(given["requests"]) if given["requests"] else None
    with output.progress("Sizing") as progress:
        results = size_rows(requests, inventory, points, output.warn, progress)
    if given["sweep"]:
        sweeps.show(sizing_sweep([point.values for point in points], results), form, plot)
    else:
        _show(results[0], form, plot, given["write_fleet"], requests or [], inventory)


def _check_usage(given: Given, plot: Path | None) -> None:
    if plot and not given["sweep"] and given["growth"] == "1" and (given["years"] or 1) == 1:
        raise click.UsageError("--plot draws a sweep or several years; add --sweep or --growth.")
    if given["sweep"] and given["write_fleet"]:
        raise click.UsageError("--write-fleet takes one answer; run it without --sweep.")


def _show(
    result: Sizing,
    form: str,
    plot: Path | None,
    proposal: Path | None,
    requests: list[Request],
    owned: Fleet | None,
) -> None:
    if proposal:
        write_fleet(result, proposal, owned)
        output.wrote()
        output.tell(f"Wrote {proposal}")
        if pinned := [request.name for request in requests if request.pods and not owned]:
            message = f"its pods are new ones; to place {listed(pinned)} there, drop their `pods`"
            output.warn(Problem("unknown-pod", message, str(proposal), severity="warning"))
    if plot:
        from tpuplan.views.sweep_plot import sweep_plot

        estimates.save_plot(plot, sweep_plot(years_sweep(result), estimates.plot_kind(plot)))
    if form == "csv":
        estimates.show_sheet(sizing_records(result), result.assumptions)
    else:
        output.result(form, lambda: sizing_data(result), lambda: sizing_view(result))
