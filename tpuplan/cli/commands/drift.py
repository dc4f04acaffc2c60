import sys
from pathlib import Path

import click

from tpuplan.api.drift import drift, mend_data
from tpuplan.api.load import load_fleet
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import Exit, framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.views.drift import drift_data, drift_view

_MOST_PROBLEMS = 10


@click.command("drift", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, default="plan", metavar="[PLAN]")
@click.argument("live", type=PATH, required=False, metavar="[LIVE_DIR]")
@option("--save DIR", "Keep what was read, as a LIVE_DIR.", PATH)
@options.all_option("finding")
@framed()
def command(
    fleet: Path, folder: Path, live: Path | None, save: Path | None, everything: bool, form: str
) -> Exit:
    """Compare what the switches really hold with the plan folder PLAN.

    It reads the switches, and changes nothing. Or give LIVE_DIR, with a file POD/SWITCH.* for each:
    SONiC's JSON or tables, Polatis's JSON or XML, or a program. A switch that cannot be read is
    unknown, not clean.

    \b
    Examples:
      tpuplan drift fleet.yaml plan --save live
      tpuplan drift fleet.yaml plan live
    """
    with output.progress("Comparing"):
        found = drift(
            load_fleet(fleet, warn=output.warn), folder, live, save=save, warn=output.warn
        )
    if save:
        output.wrote()
        output.tell(f"Saved what was read in {save}")
    output.show_problems(found.problems[: None if everything else _MOST_PROBLEMS], sys.stderr)
    if not everything and (hidden := len(found.problems) - _MOST_PROBLEMS) > 0:
        output.tell(f"And {hidden:,} more; --all lists them.")
    output.result(
        form,
        lambda: mend_data(found) | drift_data(found),
        lambda: drift_view(found, is_live=live is None, everything=everything),
    )
    return Exit.DONE if found.ok else Exit.INVALID
