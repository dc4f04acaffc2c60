import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from tpuplan.api.emulate import emulate
from tpuplan.cli import applying, options, output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.text.words import counted


@click.command("emulate")
@click.argument("fleet", type=PATH)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="The port to listen on.  [default: any free one]",
)
@click.option(
    "--write-fleet", type=PATH, metavar="FILE", help="Write a copy of FLEET that points here."
)
@click.option(
    "--driver",
    type=click.Choice(["sonic", "polatis"], case_sensitive=False),
    help="For that copy. Both are served.  [default: the pod's own, or sonic]",
)
@click.option("--delay", default="0", metavar="T", help="The time that each call takes.")
@click.option("--tune-time", default="0", metavar="T", help="The time until a circuit has light.")
@click.option("--dead", multiple=True, metavar="SWITCH", help="This switch never answers.")
@click.option(
    "--never-tunes", multiple=True, metavar="LINK", help="No circuit on this link or port lights."
)
@click.option(
    "--ghosts",
    multiple=True,
    metavar="SWITCH",
    help="On this SONiC switch, a deleted circuit stays until it is added and deleted again.",
)
@framed()
def command(fleet: Path, form: str, **given: Any) -> None:
    """Serve the fleet's switches on this machine, to rehearse, until Ctrl-C.

    They follow public descriptions of SONiC-OCS and Polatis, traps included. No hardware was tried.

    \b
    Example:
      tpuplan emulate fleet.yaml --write-fleet rehearsal.yaml --tune-time 2s
    """
    given |= {name: options.duration(given, name) for name in ("delay", "tune_time")}
    copy = given["write_fleet"]
    with (
        suppress(KeyboardInterrupt),
        applying.ending_on_sigterm(),
        emulate(fleet, **given) as served,
    ):
        output.wrote()
        if form == "json":
            port, count = served.server_address[1], len(served.devices)
            output.show_json(
                {"url": served.url, "port": port, "switches": count, "fleet": copy and str(copy)}
            )
        else:
            output.say(
                f"Serving {counted(len(served.devices), 'switch', 'switches')} at {served.url}"
            )
            output.say(f"Wrote {copy}. Ctrl-C ends this." if copy else "Ctrl-C ends this.")
        while True:
            time.sleep(3600)
