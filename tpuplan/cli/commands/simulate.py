from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tpuplan.api.load import load_fleet
from tpuplan.api.settings import Given, SweepRow
from tpuplan.api.simulate import DEFAULTS, simulate_rows
from tpuplan.cli import estimates, options, output, sweeps
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option, under, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.cli.reliability import reliability_options
from tpuplan.model.problem import refusal
from tpuplan.results.simulation import Simulation
from tpuplan.text.words import setting_text
from tpuplan.views.job_log import job_sheet
from tpuplan.views.simulation import simulation_view
from tpuplan.views.simulation_data import simulation_data, simulation_records
from tpuplan.views.simulation_sweep import simulation_sweep


@click.command("simulate", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@option("--slice-chips N", "Demand: an always-full queue of this size.", int)
@option("--jobs FILE", "Demand: a trace, such as a CSV or the output of sacct.", PATH)
@under("For a trace", options.trace_options)
@option("--load SHARE", "Demand: the production mix at this load.  [default: 70%]")
@option("--job-duration T", "The mean length of a job in the mix.  [default: 4h]")
@option("--not-resilient", "Jobs stop for any lost link or switch.")
@under(
    "The shape of the faults",
    option("--weibull-lives K", "The shape of the times to failure.  [default: 1]"),
    option("--weibull-repairs K", "The shape of the repair times.  [default: 1]"),
    option("--repeat-offenders SHARE", "The share of hosts that fail again and again."),
    option("--offender-factor X", "How much more often they fail.  [default: 10]"),
    option("--repaired", "Take today's failures as mended."),
)
@options.queue_option
@option("--preempt", "A blocked job evicts lower priorities.")
@option("--spares N", "Cubes kept for repairs in each pod.  [default: the fleet's]", whole(0))
@option("--compare", "Also run the other queues, preemption and spares.")
@option("--days D", "The days to simulate.  [default: to the end of a trace, or else 365]")
@under(
    "Runs",
    option(
        "--runs N",
        "Independent runs, for the intervals.",
        whole(1, 10_000),
        default=DEFAULTS["runs"],
    ),
    estimates.seed_option,
    option("--workers N", "Processes to use.  [default: one a core]", whole(1, 1024)),
    sweeps.dask_option,
    sweeps.sweep_option,
)
@option("--per-job FILE", "Also write each job's times, as CSV.", PATH)
@estimates.plot_option
@reliability_options()
@framed("csv")
def command(fleet: Path, plot: Path | None, form: str, **given: Any) -> None:
    """Simulate a fleet over time, with optical switches beside static wiring.

    \b
    Examples:
      tpuplan simulate fleet.yaml --slice-chips 64 --host-mtbf 99d --host-mttr 1d
      tpuplan simulate fleet.yaml --published-rates 2d --queue easy --compare
      tpuplan simulate fleet.yaml --sweep host-mttr=12h,2d,7d --sweep spares=0,2
    """
    points = sweeps.grid(given)
    _check_usage(fleet, points, given)
    inventory = load_fleet(fleet, warn=output.warn)
    with output.progress("Simulating") as progress:
        simulations = simulate_rows(inventory, points, output.warn, progress)
    _warn(points, simulations)
    settings = [point.values for point in points]
    if given["per_job"]:
        output.save(given["per_job"], job_sheet(settings, simulations))
        output.tell(f"Wrote {given['per_job']}")
    if given["sweep"]:
        sweeps.show(simulation_sweep(settings, simulations), form, plot)
    else:
        _show(simulations[0], form, plot)


def _check_usage(fleet: Path, points: list[SweepRow], given: Given) -> None:
    if given["sweep"] and given["compare"]:
        raise click.UsageError("Give --sweep or --compare; a sweep can vary queue and spares.")
    inputs = {fleet, *(point.given[name] for point in points for name in ("jobs", "fault_trace"))}
    if (sheet := given["per_job"]) and any(p and p.resolve() == sheet.resolve() for p in inputs):
        raise refusal("usage", "--per-job would overwrite an input; name another file", sheet)


def _warn(points: list[SweepRow], simulations: list[Simulation]) -> None:
    """In a sweep, of the first row that has a warning: the others' are in the JSON."""
    warned = [(p, s) for p, s in zip(points, simulations, strict=True) if s.warnings]
    for point, simulation in warned[:1]:
        rows = f"in {len(warned)} of {len(points)} rows, such as {setting_text(point.values)}, "
        for problem in simulation.warnings:
            output.warn(replace(problem, message=rows * bool(point.values) + problem.message))


def _show(simulation: Simulation, form: str, plot: Path | None) -> None:
    if plot:
        from tpuplan.views.plots import simulation_plot

        estimates.save_plot(plot, simulation_plot(simulation, estimates.plot_kind(plot)))
    if form == "csv":
        estimates.show_sheet(simulation_records(simulation), simulation.assumptions)
    else:
        output.result(
            form, lambda: simulation_data(simulation), lambda: simulation_view(simulation)
        )
