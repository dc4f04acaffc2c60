from pathlib import Path

import click

from tpuplan.api.load import load_fleet
from tpuplan.cli import output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.fabric.cabling import fibres
from tpuplan.text.words import listed
from tpuplan.views.sheets import csv_rows

_COLUMNS = ("pod", "cube", "face", "position", "switch", "port", "patched")


@click.command("cabling", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@option("--out FILE", "Write the CSV here.  [default: print it]", PATH)
@framed("csv")
def command(fleet: Path, out: Path | None, form: str) -> None:
    """List every fibre for the installers, as CSV: cube, face, position, switch and port.

    \b
    Example:
      tpuplan cabling fleet.yaml --out fibres.csv
    """
    if out and out.suffix.lower() != ".csv":
        raise click.UsageError("--out names a .csv file, such as fibres.csv.")
    inventory = load_fleet(fleet, warn=output.warn)
    if out or form != "json":
        sheet = csv_rows(
            _COLUMNS, ([fibre[column] for column in _COLUMNS] for fibre in fibres(inventory))
        )
        if out:
            output.save(out, sheet)
            output.tell(f"Wrote {out}")
        else:
            output.write_data(sheet)
    if managed := [pod.name for pod in inventory.pods if pod.managed]:
        output.tell(f"Left out, as managed: {listed(managed)}.")
    if form == "json":
        output.show_json({"fibres": list(fibres(inventory))})
