from pathlib import Path

import click

from tpuplan.api.analyze import analyze, analyze_planned
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.views.network import analysis_data, analysis_view


@click.command("analyze")
@click.argument("shape", required=False)
@click.option("--wiring", metavar="W", help="regular (the default), twisted or best.")
@click.option("--generation", metavar="G", help="v4 (the default), v5p or tpu7x.")
@click.option("--fail", multiple=True, metavar="SWITCH", help="Take a switch down, such as x00.")
@click.option("--plan", type=PATH, metavar="DIR", help="With --slice: the plan folder.")
@click.option("--slice", "name", metavar="NAME", help="A planned slice, with its missing links.")
@framed()
def command(
    shape: str | None,
    wiring: str | None,
    generation: str | None,
    fail: tuple[str, ...],
    plan: Path | None,
    name: str | None,
    form: str,
) -> None:
    """Give one slice's hops, bisection and ideal collective rates.

    \b
    Examples:
      tpuplan analyze 4x4x8 --wiring twisted --fail z00
      tpuplan analyze --plan plan --slice llm
    """
    with output.progress("Analysing") as progress:
        if shape and not (plan or name):
            analysis = analyze(
                shape, wiring=wiring, generation=generation, failed_switches=fail, progress=progress
            )
        elif plan and name and not (shape or wiring or generation):
            from tpuplan.api.plans import load_plan

            analysis = analyze_planned(load_plan(plan), name, fail, progress)
        else:
            raise click.UsageError(
                "Give a SHAPE such as 4x4x8, or else only --plan DIR --slice NAME."
            )
    if form == "json":
        output.show_json(analysis_data(analysis))
    else:
        output.show(analysis_view(analysis))
