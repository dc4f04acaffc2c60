from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from tpuplan.api.stragglers import stragglers
from tpuplan.cli import estimates, options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.views.stragglers import advice_view


@click.command("stragglers", cls=SectionedCommand)
@option("--workers N", "The tasks that the work is split into.", whole(1, 100_000), required=True)
@option("--times FILE", "Measured task times, in place of the model below.", PATH)
@options.column_option("--times", "time")
@option("--straggler-share SHARE", "The share of workers that are slow.  [default: 2%]")
@option("--slowdown X", "How much slower they are.  [default: 4]")
@option("--jitter SIGMA", "Every worker's log-normal spread.  [default: 0.05]")
@option("--speculate-at SHARE", "Rerun the rest once so many are done.", default="90%")
@option("--group-side L...", "Code L x L blocks together. Repeat it for more.", whole(1, 100))
@option("--max-extra SHARE", "The most extra capacity to recommend.", default="25%")
@option("--trials N", "Jobs to sample.", whole(100, 10**6), default=1000)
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
