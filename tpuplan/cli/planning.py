"""What the commands that change the plan share: options, output and exit code."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tpuplan.api.allocate import anchored, plan_data, plan_figures
from tpuplan.api.requests import make_request
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, Exit
from tpuplan.cli.options import Command, with_options
from tpuplan.model.options import DEFAULT_EFFORT, MOST_EFFORT, Options
from tpuplan.model.plan import SliceState
from tpuplan.model.request import Request
from tpuplan.results.allocation import Allocation
from tpuplan.views.allocation import allocation_data, allocation_view

max_stops_option = click.option(
    "--max-stops",
    type=click.IntRange(min=0),
    metavar="N",
    help="Stop no more running slices than this.",
)
force_option = click.option(
    "--force",
    is_flag=True,
    help="Allow a protected slice to be stopped, or one whose file is gone.",
)
message_option = click.option(
    "-m", "--message", default="", metavar="TEXT", help="Why, for the history."
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show everything and write nothing.")
all_option = click.option(
    "--all", "everything", is_flag=True, help="List every slice, however many there are."
)


def plan_options(command: Command) -> Command:
    """Which plan to start from, and what to ask for beside the files."""
    return with_options(command, _PLAN)


def placing_options(command: Command) -> Command:
    """One for each field of `Options`."""
    return with_options(command, _PLACING)


def _flag(name: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, is_flag=True, help=text)


def _names(name: str, text: str) -> Callable[[Command], Command]:
    return click.option(name, multiple=True, metavar="NAME", help=text)


_PLAN: list[Callable[[Any], Any]] = [
    click.option(
        "--slice", "slices", multiple=True, metavar="NAME=SHAPE", help="Ask for a slice here."
    ),
    click.option("--priority", type=int, help="The priority of each --slice.  [default: 0]"),
    click.option(
        "--out",
        type=PATH,
        default="plan",
        show_default=True,
        metavar="DIR",
        help="The plan folder.",
    ),
    message_option,
    dry_run_option,
    _flag("--require-plan", "Refuse to make a first plan."),
    _flag("--accept-edits", "Start from a plan folder that was edited by hand."),
]
_PLACING: list[Callable[[Any], Any]] = [
    _flag("--queue", "Try every waiting request again."),
    _names("--release", "Free a slice or gang, or drop a waiting request."),
    _flag("--prune", "Free the slices that their file in REQUESTS no longer names."),
    _names("--replace", "Give a running slice the form that its request now has."),
    _names("--heal", "Move a degraded slice onto healthy parts."),
    _flag("--preempt", "Evict lower priorities to make room, the lowest first."),
    click.option(
        "--max-moves",
        type=click.IntRange(min=0),
        default=0,
        metavar="N",
        help="Move up to N running slices to make room.",
    ),
    click.option(
        "--salvage/--no-salvage",
        default=True,
        show_default=True,
        help="Repair with the good cubes of less important broken slices.",
    ),
    _flag("--fresh", "Start over, as if nothing were running."),
    max_stops_option,
    _flag("--no-restarts", "Refuse a plan that restarts any slice."),
    _flag("--strict", "Refuse the run if a running slice is not as its request now says."),
    force_option,
    click.option(
        "--effort",
        type=click.FloatRange(0, MOST_EFFORT),
        default=DEFAULT_EFFORT,
        show_default=True,
        metavar="WORK",
        help="The solver's work limit, the same on every machine.",
    ),
]


def check_usage(chosen: Options, has_files: bool, has_slices: bool, require_plan: bool) -> None:
    if chosen.prune and not has_files:
        raise click.UsageError("--prune needs a requests file, which says what to keep.")
    if chosen.fresh and (chosen.release or chosen.heal or chosen.replace or require_plan):
        raise click.UsageError(
            "--fresh starts over; drop --release, --replace, --heal and --require-plan."
        )
    if chosen.fresh and not has_files and not has_slices:
        raise click.UsageError(
            "--fresh with no requests would free every slice; name a requests file."
        )


def ad_hoc_requests(slices: Sequence[str], priority: int | None) -> list[Request]:
    if priority is not None and not slices:
        raise click.UsageError("--priority applies to --slice; in a file, set each `priority`.")
    requests = []
    for text in slices:
        name, equals, shape = text.rpartition("=")
        if not equals:
            raise click.UsageError(f"--slice takes NAME=SHAPE, such as train=4x4x8, not {text!r}.")
        requests.append(replace(make_request(name, shape, priority=priority or 0), ad_hoc=True))
    return requests


def allocation_json(
    allocation: Allocation, out: Path, hosts_up: float, *, writes: bool
) -> dict[str, Any]:
    figures = plan_figures(allocation.plan.slices, allocation.fleet, allocation.usage, hosts_up)
    data = plan_data(anchored(allocation.plan, out)) | allocation_data(allocation, figures)
    return data | {"written": writes and allocation.changed}


def show_allocation(
    allocation: Allocation, out: Path, hosts_up: float, form: str, *, writes: bool, everything: bool
) -> Exit:
    if writes and allocation.changed:
        output.wrote()
    plan = allocation.plan
    if form == "json":
        output.show_json(allocation_json(allocation, out, hosts_up, writes=writes))
    else:
        figures = plan_figures(plan.slices, allocation.fleet, allocation.usage, hosts_up)
        output.show(allocation_view(allocation, figures, everything=everything))
        if not allocation.changed:
            output.say("The plan is up to date; nothing was written.")
        else:
            output.say(f"Wrote {out}" if writes else "The plan would change; nothing was written.")
    return exit_code(allocation)


def exit_code(allocation: Allocation) -> Exit:
    plan = allocation.plan
    if any(placed.state is SliceState.BROKEN for placed in plan.slices):
        return Exit.BROKEN
    return Exit.UNPLACED if plan.unplaced or allocation.unmet else Exit.DONE
