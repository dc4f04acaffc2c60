from pathlib import Path

import click

from tpuplan.api.export import export, export_routes
from tpuplan.api.load import load_fleet
from tpuplan.cli import output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, choice, option, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.text.words import counted, listed
from tpuplan.views.layout import paragraph


@click.command("export", cls=SectionedCommand)
@click.argument(
    "target",
    type=click.Choice(
        ["sonic", "polatis", "gke", "hosts", "graphml", "routes"], case_sensitive=False
    ),
)
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, default="plan", metavar="[PLAN]")
@option("--out DIR", "The folder to write.", PATH, required=True)
@option("--from DIR", "A read-back or an older plan: what is really there now.", PATH, key="start")
@option("--slice NAME...", "Only this slice or gang (not sonic or polatis).", key="only")
@option(
    "--dialect",
    "SONiC's commands: as in sonic-mgmt, or the design document.  [default: mgmt]",
    choice(["mgmt", "design"]),
)
@option("--vcs N", "For routes: the virtual channels.  [default: 2]", whole(1, 8))
@framed()
def command(
    target: str,
    fleet: Path,
    folder: Path,
    out: Path,
    start: Path | None,
    only: tuple[str, ...],
    dialect: str | None,
    vcs: int | None,
    form: str,
) -> None:
    """Prove the plan folder PLAN, and write it in another system's format.

    This connects to nothing, and no export has been tried on hardware.

    \b
    Examples:
      tpuplan export sonic fleet.yaml plan --from live --out commands
      tpuplan export hosts fleet.yaml plan --slice llm --out hosts
      tpuplan export routes fleet.yaml plan --out routes
    """
    if only and target in ("sonic", "polatis"):
        raise click.UsageError("A switch's table covers every slice; drop --slice.")
    if dialect and target != "sonic":
        raise click.UsageError("--dialect is for sonic; drop it.")
    if start and target in ("hosts", "graphml", "routes"):
        raise click.UsageError(f"{target} describes slices, not a change; drop --from.")
    if vcs and target != "routes":
        raise click.UsageError("--vcs is for routes; drop it.")
    with output.progress("Exporting") as progress:
        inventory = load_fleet(fleet, warn=output.warn)
        if target == "routes":
            result = export_routes(inventory, folder, out, only, vcs or 2, output.warn, progress)
        else:
            result = export(target, inventory, folder, out, start, only, output.warn, dialect)
    output.wrote()
    if form == "json":
        skipped = [{"switch": switch, "reason": why} for switch, why in result.skipped]
        output.show_json({"files": sorted(result.files), "notes": result.notes, "skipped": skipped})
    else:
        if result.notes:
            output.show(paragraph(result.notes))
        names = [switch for switch, _ in result.skipped]
        skips = f"; skipped {counted(len(names), 'switch', 'switches')}: {listed(names, 2)}"
        output.say(f"Wrote {counted(len(result.files), 'file')} to {out}" + skips * bool(names))
