from typing import Any

import click

from tpuplan.api.shapes import shapes
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, choice, option
from tpuplan.views.ranking import ranking_data, ranking_view


@click.command("shapes")
@option("--chips N", "The chips of one slice.", int, required=True)
@option("--generation G", "v4, v5p or tpu7x.", default="v4")
@option(
    "--workload FILE",
    "Rank by this model's estimated step time: a workload file or Hugging Face config.json.",
    PATH,
)
@option("--sequence-length N", "Tokens in a sequence.", int)
@option("--batch-sequences N", "Sequences a step, over all chips.", int)
@option(
    "--compute-efficiency SHARE",
    "The share of peak FLOPS that a chip reaches; the file's, or else 50%.",
)
@option(
    "--split ROLE=N,ROLE=N",
    "Also score this split of a slice's JAX devices, by data, fsdp, tensor, context, expert "
    "and pipeline.",
)
@option("--wiring", "Also rank this wiring.", choice(["synthesized"]))
@options.all_option("row")
@framed()
def command(chips: int, everything: bool, form: str, **given: Any) -> None:
    """Rank every shape and wiring of a size, by bandwidth or by a workload's step time.

    \b
    Examples:
      tpuplan shapes --chips 512
      tpuplan shapes --chips 512 --workload llm.yaml --split fsdp=64,tensor=8
      tpuplan shapes --chips 512 --generation v5p --workload config.json \\
          --sequence-length 8192 --batch-sequences 1024
    """
    with output.progress("Ranking") as progress:
        ranking = shapes(chips, progress=progress, **given)
    if form == "json":
        output.show_json(ranking_data(ranking))
    else:
        output.show(ranking_view(ranking, everything=everything))
