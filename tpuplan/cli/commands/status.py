from pathlib import Path

import click

from tpuplan.api.load import load_fleet
from tpuplan.api.plans import load_plan
from tpuplan.api.status import status_of
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.model.address import find_pod
from tpuplan.views.status import status_data, status_view


@click.command("status")
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, required=False, metavar="[DIR]")
@click.option("--pod", "pods", multiple=True, metavar="NAME", help="Draw only this pod's map.")
@click.option("--all", "everything", is_flag=True, help="Draw every pod's map, however many.")
@framed()
def command(
    fleet: Path, folder: Path | None, pods: tuple[str, ...], everything: bool, form: str
) -> None:
    """Draw each pod, a cell a cube, and say what still fits.

    DIR is a plan folder. Without it the fleet is shown with nothing running.

    \b
    Example:
      tpuplan status fleet.yaml plan
    """
    inventory = load_fleet(fleet, warn=output.warn)
    only = [find_pod(inventory, name).name for name in pods]
    status = status_of(inventory, load_plan(folder) if folder else None)
    if folder is None:
        output.tell("No plan folder was named, so nothing is shown as running.")
    if form == "json":
        output.show_json(status_data(status))
    else:
        output.show(status_view(status, only, everything=everything))
