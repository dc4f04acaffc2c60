from pathlib import Path

import click

from tpuplan.api.analyze import rank_shapes
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.views.ranking import ranking_data, ranking_view


@click.command("shapes")
@click.option("--chips", type=int, required=True, metavar="N", help="The chips of one slice.")
@click.option("--generation", default="v4", metavar="G", help="v4 (the default), v5p or tpu7x.")
@click.option(
    "--workload", type=PATH, metavar="FILE", help="Rank by this model's estimated step time."
)
@click.option(
    "--wiring", type=click.Choice(["synthesized"], case_sensitive=False), help="Add its row."
)
@click.option("--all", "everything", is_flag=True, help="List every row, however many there are.")
@framed()
def command(
    chips: int,
    generation: str,
    workload: Path | None,
    wiring: str | None,
    everything: bool,
    form: str,
) -> None:
    """Rank every shape and wiring of a size, by bandwidth or by a workload's step time.

    \b
    Examples:
      tpuplan shapes --chips 512
      tpuplan shapes --chips 512 --workload llm.yaml
    """
    with output.progress("Ranking") as progress:
        ranking = rank_shapes(chips, generation, workload, progress, synthesized=bool(wiring))
    if form == "json":
        output.show_json(ranking_data(ranking))
    else:
        output.show(ranking_view(ranking, everything=everything))
