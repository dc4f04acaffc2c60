from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from tpuplan.api.load import load_fleet, load_requests
from tpuplan.api.size import default_generation, size, size_on_cluster, write_fleet
from tpuplan.cli import estimates, options, output, prices, sweeps, traces
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Problem, refusal
from tpuplan.model.progress import Progress
from tpuplan.model.reliability import (
    DEFAULT_HOST_AVAILABILITY,
    PUBLISHED_MTBF,
    Availability,
    Lifetime,
)
from tpuplan.model.request import Request
from tpuplan.results.sizing import Sizing
from tpuplan.text.words import listed
from tpuplan.views.sizing import sizing_data, sizing_records, sizing_view
from tpuplan.views.sizing_sweep import sizing_sweep, years_sweep

_FOR_A_TRACE = ("max_wait", "percentile", "runs", *traces.OPTIONS)
_FOR_REQUESTS = ("confidence", "growth", "years")


@click.command("size")
@click.argument("requests", type=PATH, required=False)
@click.option("--jobs", type=PATH, metavar="TRACE", help="Size for these jobs, by simulation.")
@click.option("--max-wait", metavar="T", help="The longest that a job of the trace may wait.")
@click.option(
    "--percentile", default="95", show_default=True, metavar="P", help="Of the jobs' waits."
)
@traces.trace_options
@click.option(
    "--runs",
    type=click.IntRange(2, 10_000),
    metavar="N",
    help="Runs of the trace on each fleet.  [default: 4 to 100, by its length]",
)
@click.option("--fleet", type=PATH, metavar="FILE", help="Also say how much is still to buy.")
@click.option(
    "--generation", metavar="G", help="For requests that name none.  [default: the fleet's, or v4]"
)
@estimates.confidence_option
@click.option(
    "--growth", default="1", metavar="X", help="The yearly factor in slice count, such as 1.5."
)
@click.option(
    "--years",
    type=click.IntRange(1, 30),
    metavar="N",
    help="The years to size for.  [default: 5 with --growth, else 1]",
)
@click.option(
    "--host-availability",
    metavar="A",
    help=f"The share of time that a host is up.  [default: {DEFAULT_HOST_AVAILABILITY}]",
)
@options.optics_options
@options.lifetime_options
@click.option("--no-faults", is_flag=True, help="Nothing fails.")
@prices.price_options
@click.option(
    "--write-fleet", type=PATH, metavar="FILE", help="Write the last year's answer as a fleet."
)
@estimates.seed_option
@sweeps.dask_option
@sweeps.sweep_option
@estimates.plot_option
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
    _check_usage(points[0], plot)
    inventory = load_fleet(fleet, warn=output.warn) if fleet else None
    requests = load_requests(given["requests"]) if given["requests"] else []
    with output.progress("Sizing") as progress:
        sized = partial(_for_requests, requests) if given["requests"] else _for_traces
        results = [
            replace(one, assumptions=(*one.assumptions, *options.published_rates_used(point.given)))
            for point, one in zip(points, sized(points, inventory, progress), strict=True)
        ]
    if given["sweep"]:
        sweeps.show(sizing_sweep([point.values for point in points], results), form, plot)
    else:
        _show(results[0], form, plot, given["write_fleet"], requests)


def _check_usage(first: sweeps.Point, plot: Path | None) -> None:
    given, source = first.given, click.get_current_context().get_parameter_source
    if bool(given["requests"]) == bool(given["jobs"]):
        raise click.UsageError("Give one kind of demand: a REQUESTS file, or --jobs.")
    for name in _FOR_REQUESTS if given["jobs"] else _FOR_A_TRACE:
        flag = options.flag(name)
        if source(name) is ParameterSource.COMMANDLINE or flag[2:] in first.values:
            needs = "a REQUESTS file" if given["jobs"] else "--jobs"
            raise click.UsageError(f"{flag} goes with {needs}; drop it.")
    if given["jobs"] and given["max_wait"] is None:
        raise click.UsageError("--jobs needs --max-wait, such as 2h.")
    if plot and not given["sweep"] and given["growth"] == "1" and (given["years"] or 1) == 1:
        raise click.UsageError("--plot draws a sweep or several years; add --sweep or --growth.")
    if given["sweep"] and given["write_fleet"]:
        raise click.UsageError("--write-fleet takes one answer; run it without --sweep.")
    kinds = "availability", "mtbf", "mttr"
    faults = [f"{part}_{kind}" for part in options.PARTS for kind in kinds]
    if given["no_faults"] and (other := next(filter(given.get, faults), None)):
        raise click.UsageError(f"Give --no-faults or {options.flag(other)}, not both.")


def _parts(given: options.Given) -> Availability:
    usual = 1 if given["no_faults"] else DEFAULT_HOST_AVAILABILITY
    host = (options.availabilities(given, "host") or [usual])[0]
    return Availability(host, *options.optics(given))


def _for_requests(
    requests: list[Request], points: list[sweeps.Point], fleet: Fleet | None, progress: Progress
) -> list[Sizing]:
    sizings = sweeps.each(points, partial(_sizing, requests, fleet))
    if (address := points[0].given["dask"]) is not None:
        return size_on_cluster(sizings, address)
    waiting = iter(sizings)
    return sweeps.each(points, lambda _: next(waiting)(progress=progress))


def _sizing(
    requests: list[Request], fleet: Fleet | None, given: options.Given
) -> Callable[..., Sizing]:
    generation = default_generation(given["generation"], fleet)
    growth = options.number(given["growth"], "growth", 0.01)
    return partial(
        size,
        requests,
        default=generation,
        parts=_parts(given),
        confidence=options.share(given["confidence"], "confidence"),
        growth=growth,
        years=given["years"] or (1 if growth == 1 else 5),
        economics=prices.economics(given, generation),
        fleet=fleet,
        seed=given["seed"],
    )


def _for_traces(
    points: list[sweeps.Point], fleet: Fleet | None, progress: Progress
) -> list[Sizing]:
    from tpuplan.api.simulate import Service, size_for_trace
    from tpuplan.api.workers import worker_pool

    reader = traces.Reader()

    def sizing(given: options.Given) -> Callable[..., Sizing]:
        generation = default_generation(given["generation"], fleet)
        wait, share = options.duration(given, "max_wait") or 0, _percentile(given["percentile"])
        lives, economics = _lifetimes(given), prices.economics(given, generation)
        service = Service(reader.read(given), wait, share, lives, given["runs"], given["seed"])
        return partial(size_for_trace, service, generation, economics, fleet)

    waiting = iter(sweeps.each(points, sizing))
    with worker_pool(None, points[0].given["dask"]) as workers:
        return sweeps.each(points, lambda _: next(waiting)(workers, progress))


def _percentile(text: str) -> float:
    digits = text.strip().lower().removeprefix("p")
    value = options.number(digits.removesuffix("%"), "percentile", 0.01, 100)
    return value if value < 1 and not digits.endswith("%") else round(value / 100, 12)


def _lifetimes(given: options.Given) -> dict[str, Lifetime]:
    """An availability alone goes with the published failure rate."""
    parts, lives = _parts(given), {}
    for part in options.PARTS:
        if not (up := getattr(parts, part)):
            raise refusal("bad-value", f"a {part} that is never up serves no job; give above 0")
        if up < 1:
            mtbf = PUBLISHED_MTBF[part]
            lives[part] = options.lifetime(given, part) or Lifetime(mtbf, mtbf * (1 - up) / up)
    return lives


def _show(
    result: Sizing, form: str, plot: Path | None, proposal: Path | None, requests: list[Request]
) -> None:
    if proposal:
        write_fleet(result, proposal)
        output.wrote()
        output.tell(f"Wrote {proposal}")
        if pinned := [request.name for request in requests if request.pods]:
            message = f"its pods are new ones; to place {listed(pinned)} there, drop their `pods`"
            output.warn(Problem("unknown-pod", message, str(proposal), severity="warning"))
    if plot:
        from tpuplan.views.sweep_plot import sweep_plot

        estimates.save_plot(plot, sweep_plot(years_sweep(result), estimates.plot_kind(plot)))
    if form == "csv":
        estimates.show_sheet(sizing_records(result), result.assumptions)
    else:
        output.result(form, lambda: sizing_data(result), lambda: sizing_view(result))
