from pathlib import Path

import click

from tpuplan.api.drift import find_drift
from tpuplan.api.load import load_fleet
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, Exit, framed
from tpuplan.views.drift import drift_data, drift_view


@click.command("drift")
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, metavar="DIR")
@click.argument("live", type=PATH, metavar="LIVE_DIR")
@click.option(
    "--all", "everything", is_flag=True, help="List every finding, however many there are."
)
@framed()
def command(fleet: Path, folder: Path, live: Path, everything: bool, form: str) -> Exit:
    """Compare what the switches really hold with the plan in DIR.

    LIVE_DIR has a file POD/SWITCH.json, .yaml or .txt for each switch: a program, SONiC's JSON or
    status table, or Polatis JSON. A switch with no file is unknown, not clean.

    \b
    Example:
      tpuplan drift fleet.yaml plan live
    """
    with output.progress("Comparing"):
        drift, changes = find_drift(load_fleet(fleet, warn=output.warn), folder, live)
    if form == "json":
        output.show_json(changes | drift_data(drift))
    else:
        output.show(drift_view(drift, everything=everything))
    return Exit.DONE if drift.ok else Exit.INVALID
