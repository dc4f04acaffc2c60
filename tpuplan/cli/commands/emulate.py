import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from tpuplan.api import settings
from tpuplan.api.emulate import Incident, Lie, emulate, tell_emulator
from tpuplan.cli import applying, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, choice, option, under, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.model.problem import refusal
from tpuplan.text.words import counted

_DONE = {"mend": "Mended", "empty": "Emptied", "falsify": "Falsified", "fail": "Failed"}
_OF_A_LIE = "lie", "reads"


@click.command("emulate", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@option("--port N", "The port to listen on; 0 takes any free one.", whole(0, 65535), default=0)
@option("--write-fleet FILE", "Write a copy of FLEET that points here.", PATH)
@option(
    "--driver",
    "For that copy. Both are served.  [default: the pod's own, or sonic]",
    choice(["sonic", "polatis"]),
)
@under(
    "Faults from the start",
    option("--delay T", "The time that each call takes.", default="0"),
    option("--tune-time T", "The time until a circuit has light.", default="0"),
    option("--dead SWITCH...", "This switch never answers."),
    option("--never-tunes LINK...", "No circuit on this link or port lights."),
    option(
        "--ghosts SWITCH...",
        "On this SONiC switch, a deleted circuit stays until it is added and deleted again.",
    ),
)
@under(
    "For an emulator that already runs",
    option("--fail PART...", "From now on it does not answer."),
    option("--mend PART...", "It loses all its faults."),
    option("--empty PART...", "It reboots with no circuit."),
    option("--falsify PART...", "Its light stays, and its readings lie."),
    option(
        "--lie",
        "Its status reads empty, all its tables do, or it calls its circuits dark.",
        choice([lie.value for lie in Lie]),
        default=Lie.NO_STATUS.value,
    ),
    option("--reads N", "Lie only for the next N readings.  [default: until mended]", whole(1)),
)
@framed()
def command(fleet: Path, form: str, **given: Any) -> None:
    """Serve the fleet's switches on this machine, to rehearse, until Ctrl-C.

    They follow public descriptions of SONiC-OCS and Polatis, traps included. No hardware was tried.

    With --fail, --mend, --empty or --falsify it serves nothing, and tells the emulator that already
    runs. FLEET is then the copy that it wrote, and a PART is a switch or a whole pod.

    \b
    Examples:
      tpuplan emulate fleet.yaml --write-fleet lab.yaml --tune-time 2s
      tpuplan emulate lab.yaml --empty east/x12 --falsify west --reads 3
    """
    source = click.get_current_context().get_parameter_source
    typed = [name for name in given if source(name) is not ParameterSource.DEFAULT]
    incident = {name: given.pop(name) for name in (*_DONE, *_OF_A_LIE)}
    if not incident["falsify"] and (stray := [name for name in typed if name in _OF_A_LIE]):
        raise refusal("usage", f"{settings.flag(stray[0])} needs --falsify, to say which switch")
    if not any(incident[verb] for verb in _DONE):
        return _serve(fleet, form, given)
    if stray := [name for name in typed if name in given]:
        message = (
            f"{settings.flag(stray[0])} is for starting an emulator; start it first, by itself"
        )
        raise refusal("usage", message)
    return _tell(fleet, form, Incident(**incident))


def _tell(fleet: Path, form: str, incident: Incident) -> None:
    struck = tell_emulator(fleet, incident)
    output.wrote()
    if form == "json":
        output.show_json(struck)
        return
    for verb, switches in struck.items():
        if switches:
            which = switches[0] if len(switches) == 1 else f"{len(switches)} switches"
            output.say(f"{_DONE[verb]} {which}.")


def _serve(fleet: Path, form: str, given: dict[str, Any]) -> None:
    given |= {name: settings.duration(given, name) for name in ("delay", "tune_time")}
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
