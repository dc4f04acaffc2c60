import sys
from pathlib import Path
from typing import Any

import click

from tpuplan.api.apply import apply
from tpuplan.api.load import load_fleet
from tpuplan.cli import applying, options, output
from tpuplan.cli.exit_codes import Exit, framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.results.applied import Applied
from tpuplan.views.applied import applied_data, outcome_view


@click.command("apply", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, default="plan", metavar="[PLAN]")
@option("--dry-run", "Read, and show the difference. Change nothing.")
@applying.applying_options
@option("--force", "With --take-over: cut a protected slice too.")
@options.message_option
@options.all_option("slice")
@framed()
def command(fleet: Path, folder: Path, everything: bool, form: str, **given: Any) -> Exit:
    """Bring the live switches, or GKE clusters, to the plan folder PLAN (default: plan).

    It proves the plan, reads them, shows the difference, and asks. It removes only circuits and
    Slices of its own. Exit 5 means that something was changed and does not yet match; run it again.

    \b
    Examples:
      tpuplan apply fleet.yaml --dry-run
      tpuplan apply fleet.yaml plan --yes --before-stop ./checkpoint.sh
    """
    question = applying.Question(yes=given.pop("yes"), form=form, everything=everything)
    orders = applying.given_orders(given) | given
    try:
        with applying.ending_on_sigterm():
            inventory = load_fleet(fleet, warn=output.warn)
            applied = apply(inventory, folder, confirm=question, progress=output.progress, **orders)
    except TpuplanError as error:
        applied = Applied(problems=error.problems)
    except KeyboardInterrupt:  # a second one, or one while the outcome is being recorded
        problem = Problem("interrupted", "interrupted; running again is safe")
        applied = Applied(problems=(problem,), changed=question.is_agreed)
    if applied.changed:
        output.wrote()
    if form == "text":
        question.show(applied)
    output.show_problems(applied.problems, sys.stderr)
    if form == "json":
        output.show_json(applied_data(applied))
    elif applied.dry_run:
        output.say("This was a dry run; nothing was changed.")
    elif applied.was_read:
        output.show(outcome_view(applied, everything=everything))
    return applying.exit_code(applied)
