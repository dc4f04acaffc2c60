import sys
from pathlib import Path

import click

from tpuplan.api.adopt import adopt, pinned_data
from tpuplan.api.load import load_fleet
from tpuplan.cli import output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.views.adoption import adoption_view


@click.command("adopt", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("live", type=PATH, required=False, metavar="[LIVE_DIR]")
@option("--out REQUESTS", "Write a new file.  [default: print it]", PATH)
@framed()
def command(fleet: Path, live: Path | None, out: Path | None, form: str) -> None:
    """Write requests for the slices that the switches already hold.

    With those requests, `allocate` changes no circuit. It reads the switches, or the read-backs in
    LIVE_DIR, and lists what it cannot explain.

    \b
    Example:
      tpuplan adopt fleet.yaml --out running.yaml
    """
    with output.progress("Reading"):
        found = adopt(load_fleet(fleet, warn=output.warn), live, out=out)
    if out:
        output.wrote()
    if form == "json":
        slices = [pinned_data(request) | {"pod": request.pods[0]} for request in found.slices]
        output.show_json({"slices": slices, "unexplained": list(map(vars, found.unexplained))})
    elif out:
        output.show(adoption_view(found))
        output.say(f"Wrote {out}")
    else:
        output.write_data(found.text)
        output.show(adoption_view(found), sys.stderr)
