import sys
from pathlib import Path

import click

from tpuplan.api.load import load_fleet
from tpuplan.api.verify import verify
from tpuplan.cli import output
from tpuplan.cli.exit_codes import Exit, framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.text.words import counted
from tpuplan.views.problems import tally, verdict_data


@click.command("verify", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, default="plan", metavar="[PLAN]")
@option("--routes DIR", "Prove these routing tables too.", PATH)
@framed()
def command(fleet: Path, folder: Path, routes: Path | None, form: str) -> Exit:
    """Prove that the switch programs in the folder PLAN build its slices.

    Each torus is rebuilt from the fleet's cabling and the programs alone, and compared link for
    link. No port or chip may be used twice, and no failed part at all.

    \b
    Example:
      tpuplan verify fleet.yaml plan
    """
    with output.progress("Verifying"):
        verdict = verify(load_fleet(fleet, warn=output.warn), folder, routes=routes)
    if form == "json":
        output.show_json(verdict_data(verdict))
    else:
        output.show_problems(verdict.problems, sys.stdout)
        slices, circuits, programs = (
            counted(verdict.checked.get(f"{noun}s", 0), noun)
            for noun in ("slice", "circuit", "program")
        )
        proved = [f"Proved: {circuits} in {programs} build {slices}."]
        if routes:
            tables = counted(verdict.checked.get("routes", 0), "slice")
            proved += [f"The routes of {tables} arrive, cannot deadlock, and have the stated load."]
        output.say(*proved if verdict.ok else [f"Not proved: {tally(verdict)}."])
    return Exit.DONE if verdict.ok else Exit.INVALID
