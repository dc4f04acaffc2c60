from pathlib import Path

import click

from tpuplan.api.analyze import analyze, analyze_planned
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.views.network import analysis_data, analysis_view


@click.command("analyze", cls=SectionedCommand)
@click.argument("shape", required=False)
@option("--wiring W", "regular (the default), twisted, best or synthesized.")
@option("--generation G", "v4 (the default), v5p or tpu7x.")
@option("--fail PART...", "Take down a switch or link, such as x00 or c1/x00+.")
@option("--routed", "Make routing tables, and give their load and rate.")
@option("--vcs N", "Route on so many virtual channels.  [default: 2]", whole(1, 8))
@option("--plan DIR", "With --slice: the plan folder.  [default: plan]", PATH)
@option("--slice NAME", "A planned slice, with its missing links.", key="name")
@framed()
def command(
    shape: str | None,
    wiring: str | None,
    generation: str | None,
    fail: tuple[str, ...],
    routed: bool,
    vcs: int | None,
    plan: Path | None,
    name: str | None,
    form: str,
) -> None:
    """Give one slice's hops, bisection and ideal collective rates.

    \b
    Examples:
      tpuplan analyze 4x4x8 --wiring twisted --fail z00
      tpuplan analyze 8x8x8 --routed --fail c1/x00+
      tpuplan analyze --slice llm
    """
    plan = plan or (options.plan_here() if name else None)
    links = [part for part in fail if part.strip().endswith(("+", "-"))]
    switches, vcs = [part for part in fail if part not in links], vcs or (2 if routed else None)
    with output.progress("Analysing") as progress:
        if shape and not (plan or name):
            analysis = analyze(
                shape,
                wiring=wiring,
                generation=generation,
                failed_switches=switches,
                failed_links=links,
                routed=bool(vcs),
                vcs=vcs or 2,
                progress=progress,
            )
        elif plan and name and not (shape or wiring or generation):
            from tpuplan.api.plans import load_plan

            analysis = analyze_planned(load_plan(plan), name, switches, progress, links, vcs)
        else:
            raise click.UsageError(
                "Give a SHAPE such as 4x4x8, or else only --plan DIR --slice NAME."
            )
    if form == "json":
        output.show_json(analysis_data(analysis))
    else:
        output.show(analysis_view(analysis))
