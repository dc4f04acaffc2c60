import re
from pathlib import Path
from typing import Any

import click

from tpuplan.api.shapes import rankings
from tpuplan.cli import estimates, options, output, prices
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, choice, option, under
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.cli.reliability import reliability_options
from tpuplan.model.workload import Precision, Remat
from tpuplan.views.ranking import sizes_data, sizes_view


@click.command("shapes", cls=SectionedCommand)
@option("--chips N,N...", "The chips of one slice, or several sizes.", required=True)
@option("--generation G", "v4, v5p or tpu7x.", default="v4")
@option(
    "--workload FILE",
    "Rank by this model's estimated step time: a workload file or Hugging Face config.json.",
    PATH,
)
@option("--sequence-length N", "Tokens in a sequence.", int)
@option("--batch-sequences N", "Sequences a step, over all chips.", int)
@under(
    "Your own run",
    option(
        "--compute-efficiency SHARE",
        "The share of peak FLOPS that a chip reaches, in place of the calibration.",
    ),
    option("--precision", "Of the matrix products.  [default: bf16]", choice(Precision)),
    option(
        "--remat", "What is computed again.  [default: auto, the least that fits]", choice(Remat)
    ),
    option(
        "--split ROLE=N,ROLE=N",
        "Also score this split of a slice's JAX devices, by data, fsdp, tensor, context, expert "
        "and pipeline.",
    ),
    option(
        "--measured-step T", "Scale all times, so that --split takes this long on the first size."
    ),
)
@option("--tokens N", "Also give the days, energy and cost to train on so many, such as 15T.")
@estimates.plot_option
@option("--wiring", "Also rank this wiring.", choice(["synthesized"]))
@options.all_option("row")
@option("--fleet FILE", "For --tokens, take its `reliability`.", PATH)
@prices.price_options
@reliability_options()
@framed()
def command(
    chips: tuple[str, ...], plot: Path | None, everything: bool, form: str, **given: Any
) -> None:
    """Rank every shape and wiring of a size, by bandwidth or by a workload's step time.

    \b
    Examples:
      tpuplan shapes --chips 512
      tpuplan shapes --chips 512 --workload llm.yaml --split fsdp=64,tensor=8
      tpuplan shapes --chips 512,1024,2048 --workload config.json --tokens 15T \\
          --generation v5p --sequence-length 8192 --batch-sequences 2048
    """
    words = [word for text in chips for word in re.split(r"[,\s]+", text.strip())]
    if odd := [word for word in words if not re.fullmatch(r"-?[1-9][0-9]{0,17}|0", word)]:
        raise click.UsageError(f"--chips takes whole numbers, as in 512,1024, and not {odd[0]!r}.")
    if plot and not given["tokens"]:
        raise click.UsageError("--plot draws a whole run; add --tokens, and several --chips.")
    with output.progress("Ranking") as progress:
        found = rankings(list(map(int, words)), given, output.warn, progress)
    if plot:
        from tpuplan.views.run_plot import run_plot

        estimates.save_plot(plot, run_plot(found, estimates.plot_kind(plot)))
    output.result(form, lambda: sizes_data(found), lambda: sizes_view(found, everything=everything))
