"""Options that several commands share, and their values."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from tpuplan.model.problem import refusal, refusing
from tpuplan.model.reliability import DEFAULT_HOST_AVAILABILITY, PUBLISHED_MTBF, JobCosts, Lifetime
from tpuplan.text.bad_value import BadValue
from tpuplan.text.units import DAY, parse_duration, parse_share
from tpuplan.text.words import quoted

Command = TypeVar("Command", bound=Callable[..., Any])
Given = Mapping[str, Any]

PARTS = ("host", "link", "switch")
_COSTS = {
    "checkpoint_time": "The time to write a checkpoint.",
    "checkpoint_interval": "Work between checkpoints.  [default: the best]",
    "restart_time": "The time to restart from a checkpoint.",
    "reconfigure_time": "The time to rewire the switches.",
}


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


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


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
    for name, text in reversed(_COSTS.items()):
        command = click.option(flag(name), metavar="T", help=text)(command)
    return command


def plan_here() -> Path | None:
    """The default plan folder, for a command that can do without one. A damaged plan counts."""
    folder = Path("plan")
    return folder if any((folder / name).exists() for name in ("plan.yaml", "switches")) else None


def share(text: str, name: str) -> float:
    with refusing(flag(name)):
        return parse_share(text)


def duration(given: Given, name: str) -> float | None:
    with refusing(flag(name)):
        return None if given[name] is None else parse_duration(given[name])


def number(text: str, name: str, least: float = 0, most: float = 1e15) -> float:
    with refusing(flag(name)):
        try:
            value = float(text.lower().removesuffix("x"))
        except ValueError:
            raise BadValue(
                "bad-value", f"{quoted(text)} is not a number; write one like 1.5"
            ) from None
        if not least <= value <= most:
            span = f"{least:g} to {most:g}".replace("e+", "e")
            raise BadValue("bad-value", f"{text} is out of range; give a number from {span}")
        return value


def mtbf(given: Given, part: str) -> float | None:
    seconds = duration(given, f"{part}_mtbf")
    if seconds == 0:
        raise refusal("bad-value", f"--{part}-mtbf must be more than 0; write one like 99d")
    return seconds


def lifetime(given: Given, part: str) -> Lifetime | None:
    """A repair time alone goes with the published failure rate."""
    works, mended = mtbf(given, part), duration(given, f"{part}_mttr")
    return None if mended is None else Lifetime(works or PUBLISHED_MTBF[part], mended)


def availabilities(given: Given, part: str, *, mtbf_has_a_use: bool = False) -> list[float]:
    """From --PART-availability, or else from the MTBF and MTTR."""
    name, life = f"{part}_availability", lifetime(given, part)
    texts = [given[name]] if isinstance(given[name], str) else given[name] or ()
    if life and texts:
        raise refusal("usage", f"give {flag(name)} or --{part}-mttr, not both")
    if given[f"{part}_mtbf"] and not life and not mtbf_has_a_use:
        raise refusal("usage", f"--{part}-mtbf needs --{part}-mttr; no repair time is public")
    return [life.availability] if life else [share(text, name) for text in texts]


def optics(given: Given) -> tuple[float, float]:
    link, switch = ((availabilities(given, part) or [1.0])[0] for part in PARTS[1:])
    return link, switch


def published_rates_used(given: Given) -> list[str]:
    parts = [part for part in PARTS if given[f"{part}_mttr"] and not given[f"{part}_mtbf"]]
    return [
        f"A {part} fails at the published rate, {DAY / PUBLISHED_MTBF[part]:.3%} a day."
        for part in parts
    ]


def job_costs(given: Given) -> JobCosts | None:
    costs = {name: seconds for name in _COSTS if (seconds := duration(given, name)) is not None}
    if costs.get("checkpoint_interval") == 0:
        raise refusal("bad-value", "--checkpoint-interval must be more than 0; write one like 2h")
    return JobCosts(**costs) if costs else None
