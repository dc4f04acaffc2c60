import shlex
from pathlib import Path

import click

from tpuplan.cli import output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.files.starter import write_starter


@click.command("init", cls=SectionedCommand)
@click.argument("folder", type=PATH, default=".", metavar="[DIR]")
@framed()
def command(folder: Path, form: str) -> None:
    """Write a commented fleet.yaml and requests.yaml to start from.

    \b
    Example:
      tpuplan init my-fleet
    """
    paths = [str(path) for path in write_starter(folder)]
    output.wrote()
    if form == "json":
        output.show_json({"files": paths})
    else:
        output.say(f"Wrote {paths[0]} and {paths[1]}. Next:")
        output.say(f"  tpuplan allocate {shlex.join(paths)}")
