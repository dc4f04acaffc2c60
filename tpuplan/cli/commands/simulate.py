import os
from pathlib import Path
from typing import Any

import click

from tpuplan.api.load import load_fleet
from tpuplan.api.simulate import full_queue, load_faults, load_jobs, simulate
from tpuplan.cli import estimates, options, output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import refusal
from tpuplan.model.reliability import PUBLISHED_MTBF, JobCosts, Lifetime
from tpuplan.model.scenario import FullQueue, JobTrace, Mix, Policy, Scenario
from tpuplan.text.units import DAY, HOUR
from tpuplan.views.simulation import simulation_data, simulation_records, simulation_view


@click.command("simulate")
@click.argument("fleet", type=PATH)
@click.option(
    "--slice-chips", type=int, metavar="N", help="Demand: an always-full queue of this size."
)
@click.option(
    "--jobs", type=PATH, metavar="FILE", help="Demand: a CSV of arrival, duration, shape, priority."
)
@click.option(
    "--load", metavar="SHARE", help="Demand: the production mix at this load.  [default: 70%]"
)
@click.option(
    "--job-duration", metavar="T", help="The mean length of a job in the mix.  [default: 4h]"
)
@click.option("--not-resilient", is_flag=True, help="Jobs stop for any lost link or switch.")
@options.lifetime_options
@click.option(
    "--published-rates",
    metavar="MTTR",
    help="Hosts, links and switches fail at the published daily rates, and take this long to mend.",
)
@click.option("--fault-trace", type=PATH, metavar="FILE", help="Hosts replay this JSON trace.")
@click.option(
    "--trace-servers",
    type=click.IntRange(1, 10**7),
    metavar="N",
    help="The servers that it covers, failed or not.  [default: 400]",
)
@click.option("--repaired", is_flag=True, help="Take today's failures as mended.")
@options.cost_options
@click.option(
    "--queue",
    type=click.Choice(["backfill", "fifo"], case_sensitive=False),
    default="backfill",
    show_default=True,
    help="Whether a job may pass a blocked one.",
)
@click.option("--preempt", is_flag=True, help="A blocked job evicts lower priorities.")
@click.option(
    "--spares",
    type=click.IntRange(min=0),
    metavar="N",
    help="Cubes kept for repairs in each pod.  [default: the fleet's]",
)
@click.option("--compare", is_flag=True, help="Also run the other queue, preemption and spares.")
@click.option("--days", default="365", show_default=True, metavar="D", help="The days to simulate.")
@click.option(
    "--runs",
    type=click.IntRange(1, 10_000),
    default=4,
    show_default=True,
    metavar="N",
    help="Independent runs, for the intervals.",
)
@estimates.seed_option
@click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="Processes to use.  [default: one a core]",
)
@estimates.plot_option
@framed("csv")
def command(fleet: Path, plot: Path | None, form: str, **given: Any) -> None:
    """Simulate a fleet over time, with optical switches beside static wiring.

    It needs some source of faults. Any other cost or kind of fault that is not given is zero.

    \b
    Examples:
      tpuplan simulate fleet.yaml --slice-chips 64 --host-mtbf 99d --host-mttr 1d
      tpuplan simulate fleet.yaml --published-rates 2d --load 80% --compare
    """
    lifetimes = _lifetimes(given)
    inventory = load_fleet(fleet, warn=output.warn)
    scenario = Scenario(
        inventory,
        _demand(inventory, given),
        options.number(given["days"].removesuffix("d"), "days", 0.001) * DAY,
        lifetimes,
        given["fault_trace"]
        and load_faults(given["fault_trace"], inventory, given["trace_servers"]),
        options.job_costs(given) or JobCosts(),
        not given["not_resilient"],
    )
    spares = tuple(
        pod.spares if given["spares"] is None else given["spares"] for pod in inventory.pods
    )
    with output.progress("Simulating") as progress:
        result = simulate(
            scenario,
            Policy(True, given["queue"] == "backfill", given["preempt"], spares),
            variants=given["compare"],
            repaired=given["repaired"],
            runs=given["runs"],
            seed=given["seed"],
            workers=given["workers"] or os.cpu_count() or 1,
            progress=progress,
        )
    if plot:
        from tpuplan.views.plots import simulation_plot

        estimates.save_plot(plot, simulation_plot(result, estimates.plot_kind(plot)))
    if form == "json":
        output.show_json(simulation_data(result))
    elif form == "csv":
        estimates.show_sheet(simulation_records(result), result.assumptions)
    else:
        output.show(simulation_view(result))


def _lifetimes(given: options.Given) -> dict[str, Lifetime]:
    lifetimes = {}
    preset = options.duration(given, "published_rates")
    if given["fault_trace"] and (given["host_mtbf"] or given["host_mttr"]):
        raise click.UsageError(
            "--fault-trace gives the hosts' faults; drop --host-mtbf and --host-mttr."
        )
    for part in options.PARTS[bool(given["fault_trace"]) :]:
        works = options.mtbf(given, part)
        if life := options.lifetime(given, part):
            lifetimes[part] = life
        elif preset is not None:
            lifetimes[part] = Lifetime(works or PUBLISHED_MTBF[part], preset)
        elif works:
            raise click.UsageError(f"--{part}-mtbf needs --{part}-mttr; no repair time is public.")
    if not lifetimes and not given["fault_trace"]:
        raise click.UsageError(
            "Give a source of faults: --host-mtbf with --host-mttr, --published-rates, "
            "or --fault-trace."
        )
    return lifetimes


def _demand(fleet: Fleet, given: options.Given) -> FullQueue | Mix | JobTrace:
    is_mix = given["load"] or given["job_duration"]
    if (given["slice_chips"] is not None) + bool(given["jobs"]) + bool(is_mix) > 1:
        raise click.UsageError("Give one kind of demand: --slice-chips, --jobs, or --load.")
    if given["slice_chips"] is not None:
        return full_queue(fleet, given["slice_chips"], resilient=not given["not_resilient"])
    if given["jobs"]:
        return load_jobs(given["jobs"])
    text = given["load"] or "70%"  # not a share: a fleet can be asked for more than it has
    load = options.number(text.removesuffix("%"), "load") / (100 if text.endswith("%") else 1)
    if not 0 < load <= 10:
        raise refusal(
            "bad-value", f"--load {text} is out of range; did you mean {text if load else 70}%?"
        )
    return Mix(load, options.duration(given, "job_duration") or 4 * HOUR)
