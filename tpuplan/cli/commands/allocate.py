from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tpuplan.api.allocate import allocate, plan_data, plan_figures
from tpuplan.api.load import load_inputs, make_request, with_failed
from tpuplan.api.plans import PlanStore
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import PATH, Exit, framed
from tpuplan.model.options import DEFAULT_EFFORT, Options
from tpuplan.model.plan import Plan, SliceState
from tpuplan.model.problem import refusal
from tpuplan.model.request import Request
from tpuplan.results.allocation import Allocation
from tpuplan.views.allocation import allocation_data, allocation_view


@click.command("allocate")
@click.argument("fleet", type=PATH)
@click.argument("requests", type=PATH, required=False)
@click.option(
    "--slice", "slices", multiple=True, metavar="NAME=SHAPE", help="Ask for a slice here."
)
@click.option("--priority", type=int, help="The priority of each --slice.  [default: 0]")
@click.option(
    "--out", type=PATH, default="plan", show_default=True, metavar="DIR", help="The plan folder."
)
@click.option("--dry-run", is_flag=True, help="Show everything and write nothing.")
@click.option("--check", is_flag=True, help="Write nothing; exit 1 if the plan would change.")
@click.option(
    "--fail", multiple=True, metavar="ADDRESS", help="What if this part dies? Implies --dry-run."
)
@click.option("--release", multiple=True, metavar="NAME", help="Free a running slice or gang.")
@click.option("--prune", is_flag=True, help="Free the slices that REQUESTS no longer names.")
@click.option(
    "--heal", multiple=True, metavar="NAME", help="Move a degraded slice onto healthy parts."
)
@click.option(
    "--preempt", is_flag=True, help="Evict the fewest chips of lower priority to make room."
)
@click.option(
    "--max-moves",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Move up to N running slices to make room.",
)
@click.option("--no-restarts", is_flag=True, help="Refuse a plan that restarts any slice.")
@click.option("--require-plan", is_flag=True, help="Refuse to make a first plan.")
@click.option("--fresh", is_flag=True, help="Start over, as if nothing were running.")
@click.option(
    "--accept-edits", is_flag=True, help="Start from a plan folder that was edited by hand."
)
@click.option(
    "--effort",
    type=click.FloatRange(0, 1e6),
    default=DEFAULT_EFFORT,
    show_default=True,
    metavar="WORK",
    help="The solver's work limit, the same on every machine.",
)
@options.estimate_option
@click.option("--all", "everything", is_flag=True, help="List every slice, however many there are.")
@framed()
def command(
    fleet: Path,
    requests: Path | None,
    slices: tuple[str, ...],
    priority: int | None,
    out: Path,
    dry_run: bool,
    check: bool,
    fail: tuple[str, ...],
    require_plan: bool,
    accept_edits: bool,
    host_availability: str,
    everything: bool,
    form: str,
    **choices: Any,
) -> Exit:
    """Place and repair slices, prove the result, and write the plan folder.

    A plan already in the folder is the running state: its healthy slices keep every cube and
    circuit. With no requests, only repairs are made.

    \b
    Examples:
      tpuplan allocate fleet.yaml requests.yaml
      tpuplan allocate fleet.yaml --fail east/c3/h5
      tpuplan allocate fleet.yaml --slice urgent=4x4x8 --priority 9 --preempt
    """
    chosen, hosts_up = Options(**choices), options.share(host_availability, "host_availability")
    _check_usage(chosen, requests, slices, priority, require_plan)
    extra = [_ad_hoc(text, priority or 0) for text in slices]

    def plan(previous: Plan | None) -> Allocation:
        if previous is None and require_plan:
            raise refusal(
                "no-plan",
                "there is no plan here; check --out, or drop --require-plan",
                out.resolve(),
            )
        inventory, listed = load_inputs(fleet, requests, previous, output.warn)
        asked = None if listed is None and not extra else [*(listed or ()), *extra]
        return allocate(with_failed(inventory, fail), asked, previous=previous, options=chosen)

    writes = not (dry_run or check or fail)
    store, start = (
        PlanStore(out, warn=output.warn),
        {"fresh": chosen.fresh, "accept_edits": accept_edits},
    )
    with output.progress("Planning"):
        allocation = store.update(plan, **start) if writes else plan(store.running(**start))
        if writes and allocation.changed:
            output.wrote()
        figures = plan_figures(allocation.plan.slices, allocation.fleet, allocation.usage, hosts_up)
    if allocation.previous is None:
        output.tell(
            f"Found no plan in {out.resolve()}\nThis is a first plan: "
            "every switch is taken to be empty."
        )
    if form == "json":
        written = {"written": writes and allocation.changed}
        output.show_json(
            plan_data(allocation.plan) | allocation_data(allocation, figures) | written
        )
    else:
        output.show(allocation_view(allocation, figures, everything=everything))
        output.say(_last_line(allocation, out, writes))
    if check and allocation.changed:
        output.tell("The plan is out of date; run `tpuplan allocate` without --check.")
        return Exit.INVALID
    if any(placed.state is SliceState.BROKEN for placed in allocation.plan.slices):
        return Exit.BROKEN
    return Exit.UNPLACED if allocation.plan.unplaced else Exit.DONE


def _check_usage(
    options: Options,
    requests: Path | None,
    slices: tuple[str, ...],
    priority: int | None,
    require_plan: bool,
) -> None:
    if options.effort != options.effort:
        raise click.UsageError("--effort takes a number, such as 5.")
    if priority is not None and not slices:
        raise click.UsageError("--priority applies to --slice; in a file, set each `priority`.")
    if options.prune and requests is None:
        raise click.UsageError("--prune needs a requests file, which says what to keep.")
    if options.fresh and (options.release or options.heal or require_plan):
        raise click.UsageError("--fresh starts over; drop --release, --heal and --require-plan.")
    if options.fresh and requests is None and not slices:
        raise click.UsageError(
            "--fresh with no requests would free every slice; name a requests file."
        )


def _ad_hoc(text: str, priority: int) -> Request:
    name, equals, shape = text.rpartition("=")
    if not equals:
        raise click.UsageError(f"--slice takes NAME=SHAPE, such as train=4x4x8, not {text!r}.")
    return replace(make_request(name, shape, priority=priority), ad_hoc=True)


def _last_line(allocation: Allocation, out: Path, writes: bool) -> str:
    if not allocation.changed:
        return "The plan is up to date; nothing was written."
    return f"Wrote {out}" if writes else "The plan would change; nothing was written."
