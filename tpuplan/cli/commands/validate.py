import sys
from pathlib import Path

import click

from tpuplan.api.validate import validate
from tpuplan.cli import output
from tpuplan.cli.exit_codes import Exit, framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.results.verdict import Verdict
from tpuplan.text.words import counted
from tpuplan.views.problems import tally, verdict_data


@click.command("validate", cls=SectionedCommand)
@click.argument("paths", type=PATH, nargs=-1, required=True, metavar="PATH...")
@option("--fleet FILE", "Also check requests, and prove plans, against this fleet.", PATH)
@option("--strict", "Fail on warnings too.")
@option("--ignore CODE...", "Waive a warning.")
@framed("github")
def command(
    paths: tuple[Path, ...], fleet: Path | None, strict: bool, ignore: tuple[str, ...], form: str
) -> Exit:
    """Report every problem in any mix of tpuplan files and folders.

    \b
    Examples:
      tpuplan validate fleet.yaml requests.yaml
      tpuplan validate --fleet fleet.yaml --strict --format github .
    """
    with output.progress("Checking"):
        verdict = validate(paths, fleet=fleet, strict=strict, ignore=ignore)
    if form == "json":
        output.show_json(verdict_data(verdict))
    elif form == "github":
        output.annotate(verdict.problems)
        output.tell(*_summary(verdict))
    else:
        output.show_problems(verdict.problems, sys.stdout)
        output.say(*_summary(verdict))
    return Exit.DONE if verdict.ok else Exit.INVALID


def _summary(verdict: Verdict) -> list[str]:
    checked = verdict.checked
    lines = [f"Checked {counted(checked['files'], 'file')}: {tally(verdict)}."]
    if checked["passed_over"]:
        lines.append(f"Passed over {counted(checked['passed_over'], 'file')} of other tools.")
    if unproved := checked["plans"] - checked["proved"]:
        lines.append(f"{counted(unproved, 'plan')} not proved: that needs a valid --fleet FILE.")
    return lines
