import sys
from pathlib import Path

import click

from tpuplan.api.log import log
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.text.words import counted, quoted
from tpuplan.views.log import log_json, log_lines, log_markdown

_MOST_WARNINGS = 10


@click.command("log", cls=SectionedCommand)
@click.argument("folder", type=PATH, default="plan", metavar="[PLAN]")
@option("--slice NAME", "Only what happened to this slice or gang.", key="name")
@option("--since T", "From a time in UTC (2027-01-31, tuesday), or so long ago (2d).")
@options.all_option("change")
@framed("markdown")
def command(folder: Path, name: str | None, since: str | None, everything: bool, form: str) -> None:
    """Show what happened to each slice, and why, from the history in PLAN (default: plan).

    \b
    Examples:
      tpuplan log --slice llm --since tuesday
      tpuplan log plan --since 1d --format markdown
    """
    found = log(folder, slice=name, since=since)
    output.show_problems(found.problems[:_MOST_WARNINGS], sys.stderr)
    if more := len(found.problems[_MOST_WARNINGS:]):
        output.tell(f"... and {counted(more, 'more line')} passed over")
    if form == "json":
        output.write("".join(log_json(found)))
    elif form == "markdown":
        output.write_data("\n".join(log_markdown(found)) + "\n")
    elif not found.entries and (name is not None or since is not None):
        which = "" if name is None else f" for {quoted(name)}"
        when = "" if since is None else f" since {quoted(since)}"
        output.say(f"No change is recorded{which}{when}.")
    else:
        output.say(*log_lines(found, everything=everything))
