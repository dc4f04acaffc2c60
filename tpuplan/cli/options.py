"""Options that several commands share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from tpuplan.api.settings import COSTS, PARTS, flag
from tpuplan.model.reliability import DEFAULT_HOST_AVAILABILITY

Command = TypeVar("Command", bound=Callable[..., Any])


estimate_option = click.option(
    "--host-availability",
    default=str(DEFAULT_HOST_AVAILABILITY),
    show_default=True,
    metavar="A",
    help="For the estimate of each slice's availability.",
)


state_option = click.option(
    "--state",
    type=click.Path(path_type=Path, readable=False),
    metavar="DIR",
    help="The state that `apply` keeps.  [default: $TPUPLAN_STATE, or applied/ in the plan]",
)


def with_options(command: Command, options: Sequence[Callable[[Any], Any]]) -> Command:
    """So that the help lists them in this order."""
    for option in reversed(options):
        command = option(command)
    return command


def lifetime_options(command: Command) -> Command:
    for part in reversed(PARTS):
        command = click.option(
            f"--{part}-mttr", metavar="T", help=f"Mean time to repair a {part}, such as 12h."
        )(command)
        command = click.option(
            f"--{part}-mtbf", metavar="T", help=f"Mean time that a {part} works, such as 99d."
        )(command)
    return command


def optics_options(command: Command) -> Command:
    for part in ("switch", "link"):
        command = click.option(
            f"--{part}-availability",
            metavar="A",
            help=f"The share of time that a {part} is up.  [default: 1]",
        )(command)
    return command


def cost_options(command: Command) -> Command:
    for name, text in reversed(COSTS.items()):
        command = click.option(flag(name), metavar="T", help=text)(command)
    return command


def plan_here() -> Path | None:
    """The default plan folder, for a command that can do without one. A damaged plan counts."""
    folder = Path("plan")
    return folder if any((folder / name).exists() for name in ("plan.yaml", "switches")) else None
