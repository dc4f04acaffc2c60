from typing import Any

import click

from tpuplan.api.shapes import shapes
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.views.ranking import ranking_data, ranking_view


@click.command("shapes")
@click.option("--chips", type=int, required=True, metavar="N", help="The chips of one slice.")
@click.option("--generation", default="v4", metavar="G", help="v4 (the default), v5p or tpu7x.")
@click.option(
    "--workload",
    type=PATH,
    metavar="FILE",
    help="Rank by this model's estimated step time: a workload file or Hugging Face config.json.",
)
@click.option("--sequence-length", type=int, metavar="N", help="Tokens in a sequence.")
@click.option("--batch-sequences", type=int, metavar="N", help="Sequences a step, over all chips.")
@click.option(
    "--compute-efficiency",
    metavar="SHARE",
    help="The share of peak FLOPS that a chip reaches; the file's, or else 50%.",
)
@click.option(
    "--split",
    metavar="ROLE=N,...",
    help="Also score this split of a slice's JAX devices, by data, fsdp, tensor, context, expert "
    "and pipeline.",
)
@click.option(
    "--wiring",
    type=click.Choice(["synthesized"], case_sensitive=False),
    help="Also rank this wiring.",
)
@click.option("--all", "everything", is_flag=True, help="List every row, however many there are.")
@framed()
def command(chips: int, everything: bool, form: str, **options: Any) -> None:
    """Rank every shape and wiring of a size, by bandwidth or by a workload's step time.

    \b
    Examples:
      tpuplan shapes --chips 512
      tpuplan shapes --chips 512 --workload llm.yaml --split fsdp=64,tensor=8
      tpuplan shapes --chips 512 --generation v5p --workload config.json \\
          --sequence-length 8192 --batch-sequences 1024
    """
    with output.progress("Ranking") as progress:
        ranking = shapes(chips, progress=progress, **options)
    if form == "json":
        output.show_json(ranking_data(ranking))
    else:
        output.show(ranking_view(ranking, everything=everything))
