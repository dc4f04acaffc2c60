import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from tpuplan.api import settings
from tpuplan.api.service import Service, TurnOptions
from tpuplan.api.sync import sync
from tpuplan.cli import applying, options, output, planning
from tpuplan.cli.exit_codes import Exit, framed
from tpuplan.cli.flags import PATH, option, under, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.cli.repeating import repeat
from tpuplan.model.options import Options
from tpuplan.model.reliability import Reliability
from tpuplan.results.allocation import Allocation
from tpuplan.results.turn import Ending, Turn
from tpuplan.views.applied import applied_data, outcome_view
from tpuplan.views.problems import problem_data
from tpuplan.views.turn import last_line

_NO_STANDING_ORDERS = (
    "fresh",
    "replace",
    "release",
    "heal",
    "force",
    "accept_edits",
    "take_over",
    "finish",
    "now",
)
_FAILURES = {
    Ending.REFUSED: Exit.INVALID,
    Ending.MISUSED: Exit.USAGE,
    Ending.UNFINISHED: Exit.UNFINISHED,
    Ending.INTERRUPTED: Exit.INTERRUPTED,
}


@click.command("sync", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("requests", type=PATH, nargs=-1)
@option("--every T", "Keep going: turn on each change, and at least this often. Needs --yes.")
@under(
    "As a service",
    option("--metrics-port N", "With --every: serve /metrics and /healthz here.", whole(1, 65535)),
    option("--metrics-address ADDRESS", "Where to serve them.  [default: 127.0.0.1]"),
)
@under(
    "Guards", option("--max-restarts N", "Change nothing if more slices would restart.", whole(0))
)
@planning.plan_options
@planning.placing_options
@applying.applying_options
@options.estimate_option
@options.all_option("slice")
@framed()
def command(
    fleet: Path, requests: tuple[Path, ...], out: Path, everything: bool, form: str, **given: Any
) -> Exit:
    """Refresh the fleet from its clusters, allocate with --queue, and apply.

    It makes as many stops as --max-stops allows: by default none, and with --every that many in
    any hour. Refused stops and faulty requests are reported, and repairs go on without them. A pod
    with too many new failures is left as it is. A file PAUSED in the state stops its writes.

    \b
    Examples:
      tpuplan sync fleet.yaml requests/ --dry-run
      tpuplan sync fleet.yaml requests/ --yes --every 30s
    """
    every, yes = settings.duration(given, "every"), given.pop("yes")
    port, address = given.pop("metrics_port"), given.pop("metrics_address")
    if given.pop("every") is not None:
        _check_standing_orders(given, every, yes)
    if (port and not every) or (address is not None and not (port and address)):
        raise click.UsageError("--metrics-port needs --every, and --metrics-address needs a port.")
    assumed = planning.stated_reliability(fleet, given)
    extra = planning.ad_hoc_requests(given.pop("slices"), given.pop("priority"))
    orders = applying.given_orders(given)
    terms = {
        key: given.pop(key) for key in ("max_restarts", "require_plan", "accept_edits", "dry_run")
    }
    terms["message"], chosen = given.pop("message") or "sync", Options(**given)
    planning.check_usage(chosen, bool(requests), bool(extra), terms["require_plan"])
    if every:
        state = orders.pop("state")
        asked = TurnOptions(
            fleet=fleet, paths=requests, extra=extra, options=chosen, orders=orders, **terms
        )
        with Service(asked, out, state, every) as service:
            repeat(service, form, (address or "127.0.0.1", port) if port else None)
        return Exit.DONE
    orders |= terms
    one_turn = partial(sync, fleet, requests, out, options=chosen, extra=extra, **orders)
    data = partial(_turn_data, out=out, assumed=assumed, writes=not orders["dry_run"])

    def show_plan(allocation: Allocation) -> None:
        """Before the question, which is about this plan."""
        if form == "text":
            writes = not orders["dry_run"]
            planning.show_allocation(
                allocation, out, assumed, form, writes=writes, everything=everything
            )
            output.say("")

    question = applying.Question(yes=yes, form=form, everything=everything)
    with applying.ending_on_sigterm():
        turn = one_turn(planned=show_plan, confirm=question, progress=output.progress)
    if turn.applied.changed or turn.refreshed:
        output.wrote()
    if form == "json":
        output.show_json(data(turn))
    else:
        for note in turn.notes:
            output.tell(note)
        question.show(turn.applied)
        if turn.applied.was_read and not turn.applied.dry_run:
            output.show(outcome_view(turn.applied, everything=everything))
    shown = [
        p for p in turn.blockers if form == "json" or p.code not in ("broken-slice", "at-risk")
    ]
    output.show_problems(shown, sys.stderr)
    if form == "text":
        output.say(last_line(turn))
    return _exit_code(turn)


def _check_standing_orders(given: dict[str, Any], every: float | None, yes: bool) -> None:
    if flags := [settings.flag(name) for name in _NO_STANDING_ORDERS if given[name]]:
        raise click.UsageError(
            f"{flags[0]} is for one turn, and never a standing order; drop it, or --every."
        )
    if not yes:
        raise click.UsageError("--every needs --yes, as nobody is there to ask.")
    if not every:
        raise click.UsageError("--every takes a time above zero, such as 30s.")


def _turn_data(turn: Turn, out: Path, assumed: Reliability | None, writes: bool) -> dict[str, Any]:
    """`slices` has the keys of both commands."""
    applied = applied_data(turn.applied)
    planned = (
        planning.allocation_json(turn.allocation, out, assumed, writes=writes)
        if turn.allocation
        else {}
    )
    ready = {report["name"]: report for report in applied["slices"]}
    slices = [{"ready": False} | ready.get(s["name"], {}) | s for s in planned.get("slices", ())]
    return (applied | planned) | {
        "ok": turn.ok,
        "changed": turn.applied.changed,
        "slices": slices,
        "refreshed": turn.refreshed,
        "apply_notes": [*turn.notes, *turn.applied.notes],
        "problems": list(map(problem_data, turn.blockers)),
    }


def _exit_code(turn: Turn) -> Exit:
    """1 says that no live system was changed, so a turn that left something waiting gives 3."""
    if turn.ending in _FAILURES:
        return _FAILURES[turn.ending]
    if turn.broken:
        return Exit.BROKEN
    is_whole = turn.ok and turn.allocation and not turn.allocation.plan.unplaced
    return Exit.DONE if is_whole else Exit.UNPLACED
