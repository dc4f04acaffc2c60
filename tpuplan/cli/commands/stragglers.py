from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from tpuplan.api.stragglers import stragglers
from tpuplan.cli import estimates, output, traces
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.views.stragglers import advice_view


@click.command("stragglers")
@click.option(
    "--workers",
    type=click.IntRange(1, 100_000),
    required=True,
    metavar="N",
    help="The tasks that the work is split into.",
)
@click.option(
    "--times", type=PATH, metavar="FILE", help="Measured task times, in place of the model below."
)
@traces.column_option("--times", "time")
@click.option(
    "--straggler-share", metavar="SHARE", help="The share of workers that are slow.  [default: 2%]"
)
@click.option("--slowdown", metavar="X", help="How much slower they are.  [default: 4]")
@click.option(
    "--jitter", metavar="SIGMA", help="Every worker's log-normal spread.  [default: 0.05]"
)
@click.option(
    "--speculate-at",
    default="90%",
    show_default=True,
    metavar="SHARE",
    help="Rerun the rest once so many are done.",
)
@click.option(
    "--group-side",
    type=click.IntRange(1, 100),
    multiple=True,
    metavar="L",
    help="Code L x L blocks together. Repeat it for more.",
)
@click.option(
    "--max-extra",
    default="25%",
    show_default=True,
    metavar="SHARE",
    help="The most extra capacity to recommend.",
)
@click.option(
    "--trials",
    type=click.IntRange(100, 10**6),
    default=1000,
    show_default=True,
    metavar="N",
    help="Jobs to sample.",
)
@estimates.seed_option
@framed()
def command(workers: int, times: Path | None, form: str, **given: Any) -> None:
    """Compare waiting, speculative reruns and a product code for slow workers.

    Coding serves only linear work, such as matrix products.

    \b
    Example:
      tpuplan stragglers --workers 400 --straggler-share 2% --slowdown 5
    """
    with output.progress("Sampling"):
        advice = stragglers(workers, times, given)
    if form == "json":
        output.show_json(asdict(advice))
    else:
        output.show(advice_view(advice))
