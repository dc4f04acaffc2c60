from pathlib import Path

import click

from tpuplan.api.export import export
from tpuplan.api.load import load_fleet
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.text.words import counted
from tpuplan.views.layout import page


@click.command("export")
@click.argument(
    "target",
    type=click.Choice(["sonic", "polatis", "gke", "hosts", "graphml"], case_sensitive=False),
)
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, metavar="DIR")
@click.option("--out", type=PATH, required=True, metavar="DIR2", help="The folder to write.")
@click.option(
    "--from",
    "start",
    type=PATH,
    metavar="DIR",
    help="A read-back or an older plan: what is really there now.",
)
@click.option(
    "--slice",
    "only",
    multiple=True,
    metavar="NAME",
    help="Only this slice or gang (gke, hosts, graphml).",
)
@framed()
def command(
    target: str,
    fleet: Path,
    folder: Path,
    out: Path,
    start: Path | None,
    only: tuple[str, ...],
    form: str,
) -> None:
    """Prove the plan in DIR, and write it in another system's format.

    tpuplan connects to nothing, and no export has been tried on hardware.

    \b
    Examples:
      tpuplan export sonic fleet.yaml plan --from live --out commands
      tpuplan export hosts fleet.yaml plan --slice llm --out hosts
    """
    if only and target in ("sonic", "polatis"):
        raise click.UsageError("A switch's table covers every slice; drop --slice.")
    if start and target in ("hosts", "graphml"):
        raise click.UsageError(f"{target} describes slices, not a change; drop --from.")
    with output.progress("Exporting"):
        inventory = load_fleet(fleet, warn=output.warn)
        result = export(target, inventory, folder, out, start, only, output.warn)
    output.wrote()
    if form == "json":
        output.show_json({"files": sorted(result.files), "notes": result.notes})
    else:
        if result.notes:
            output.show(page("\n".join(result.notes)))
        output.say(f"Wrote {counted(len(result.files), 'file')} to {out}")
