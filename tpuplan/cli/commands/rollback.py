from pathlib import Path

import click

from tpuplan.api.load import load_fleet
from tpuplan.api.rollback import rollback
from tpuplan.cli import options, output, planning
from tpuplan.cli.exit_codes import Exit, framed
from tpuplan.cli.flags import PATH, option, whole
from tpuplan.cli.help_sections import SectionedCommand


@click.command("rollback", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, default="plan", metavar="[PLAN]")
@option("--to SERIAL", "Go back to just after this change.  [default: before the last]", whole(0))
@options.message_option
@planning.dry_run_option
@planning.max_stops_option
@option("--force", "Allow a protected slice to be stopped.")
@options.now_option
@options.state_option
@options.estimate_option
@options.all_option("slice")
@framed()
def command(
    fleet: Path,
    folder: Path,
    to: int | None,
    message: str,
    dry_run: bool,
    max_stops: int | None,
    force: bool,
    now: str | None,
    state: Path | None,
    host_availability: str | None,
    everything: bool,
    form: str,
) -> Exit:
    """Make a new, proved plan in which the slices stand as they did before.

    It works from the history in PLAN (default: plan), and adds to it. It refuses a slice whose old
    cubes have failed or are held. It pauses `sync`, which would undo it.

    \b
    Examples:
      tpuplan rollback fleet.yaml --dry-run
      tpuplan rollback fleet.yaml plan --to 12 -m "undo the preemption"
    """
    assumed = planning.stated_reliability(fleet, {"host_availability": host_availability})
    with output.progress("Planning"):
        result = rollback(
            load_fleet(fleet, warn=output.warn),
            folder,
            to=to,
            dry_run=dry_run,
            max_stops=max_stops,
            force=force,
            now=now,
            state=state,
            message=message,
            warn=output.warn,
        )
    return planning.show_allocation(
        result, folder, assumed, form, writes=not dry_run, everything=everything
    )
