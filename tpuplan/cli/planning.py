"""What the commands that change the plan share: options, output and exit code."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tpuplan.api.allocate import anchored, plan_data, plan_figures
from tpuplan.api.load import load_fleet
from tpuplan.api.reliability import RELIABILITY_DEFAULTS, ReliabilityReader
from tpuplan.api.requests import make_request
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import Exit
from tpuplan.cli.flags import PATH, option, together, under, whole
from tpuplan.model.commands import Commands
from tpuplan.model.options import DEFAULT_EFFORT, MOST_EFFORT, Options
from tpuplan.model.plan import SliceState
from tpuplan.model.reliability import Reliability
from tpuplan.model.request import Request
from tpuplan.results.advice import WaysOut
from tpuplan.results.allocation import Allocation
from tpuplan.views.advice import MOST_ADVICE, advice_data, advice_view
from tpuplan.views.allocation import allocation_data, allocation_view, finished_view
from tpuplan.views.timing import queued_data

max_stops_option = option("--max-stops N", "Stop no more running slices than this.", whole(0))
dry_run_option = option("--dry-run", "Show everything and write nothing.")


# Which plan to start from, and what to ask for beside the files.
plan_options = together(
    option("--slice NAME=SHAPE...", "Ask for a slice here.", key="slices"),
    option("--priority", "The priority of each --slice.  [default: 0]", int),
    option("--out DIR", "The plan folder.", PATH, default="plan"),
    options.message_option,
    dry_run_option,
    under(
        "Guards",
        option("--require-plan", "Refuse to make a first plan."),
        option("--accept-edits", "Start from a plan folder that was edited by hand."),
    ),
)
# One for each field of `Options`.
placing_options = together(
    option("--queue", "Try every waiting request again."),
    option("--release NAME...", "Free a slice or gang, or drop a waiting request."),
    option(
        "--finish NAME...", "Free a slice or gang whose job has ended, and do not place it again."
    ),
    under(
        "Disturbing what runs",
        option("--prune", "Free the slices that their file in REQUESTS no longer names."),
        option("--replace NAME...", "Give a running slice the form that its request now has."),
        option("--heal NAME...", "Move a degraded slice onto healthy parts."),
        option("--preempt", "Evict lower priorities to make room, the lowest first."),
        option("--max-moves N", "Move up to N running slices to make room.", whole(0), default=0),
        option(
            "--salvage/--no-salvage",
            "Repair with the good cubes of broken slices of no higher priority.",
            default=True,
        ),
        option("--fresh", "Start over, as if nothing were running."),
    ),
    under(
        "Guards",
        max_stops_option,
        option("--no-restarts", "Refuse a plan that restarts any slice."),
        option("--strict", "Refuse the run if a running slice is not as its request now says."),
        option("--force", "Allow a protected slice to be stopped, or one whose file is gone."),
    ),
    under(
        "The clock and the solver",
        options.now_option,
        option(
            "--effort WORK",
            "The solver's work limit, the same on every machine.",
            click.FloatRange(0, MOST_EFFORT),
            default=DEFAULT_EFFORT,
        ),
    ),
)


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


def stated_reliability(fleet: Path, given: dict[str, Any]) -> Reliability | None:
    """It takes those flags out of `given`, and refuses a bad one before anything is written."""
    flags = {name: given.pop(name) for name in RELIABILITY_DEFAULTS if name in given}
    if not any(flags.values()):
        return None
    return ReliabilityReader(load_fleet(fleet), output.warn).read(flags)


def allocation_json(
    allocation: Allocation, out: Path, assumed: Reliability | None, *, writes: bool
) -> dict[str, Any]:
    figures = plan_figures(allocation.plan.slices, allocation.fleet, assumed)
    data = plan_data(anchored(allocation.plan, out)) | allocation_data(allocation, figures)
    turns = {queued.entry.name: queued for queued in allocation.queue}
    for entry in (*data["unplaced"], *data.get("still_unplaced", ())):
        entry |= (
            queued_data(turns[entry["name"]])
            if entry["name"] in turns
            else {"expected_start": None}
        )
    return data | {"written": writes and allocation.changed}


def show_allocation(
    allocation: Allocation,
    out: Path,
    assumed: Reliability | None,
    form: str,
    *,
    writes: bool,
    everything: bool,
    advice: tuple[WaysOut, Commands] | None = None,
) -> Exit:
    if writes and allocation.changed:
        output.wrote()
    plan = allocation.plan
    if form == "json":
        data = allocation_json(allocation, out, assumed, writes=writes)
        output.show_json(data | (advice_data(advice[0]) if advice else {}))
    elif allocation.only_finishes:
        output.show(finished_view(allocation))
    else:
        figures = plan_figures(plan.slices, allocation.fleet, assumed)
        ways = advice_view(*advice, None if everything else MOST_ADVICE) if advice else None
        output.show(allocation_view(allocation, figures, ways, everything=everything))
        if not allocation.changed:
            output.say("The plan is up to date.")
        else:
            output.say(f"Wrote {out}" if writes else "The plan would change; nothing was written.")
    return exit_code(allocation)


def exit_code(allocation: Allocation) -> Exit:
    plan = allocation.plan
    if any(placed.state is SliceState.BROKEN for placed in plan.slices):
        return Exit.BROKEN
    return Exit.UNPLACED if plan.unplaced or allocation.unmet else Exit.DONE
