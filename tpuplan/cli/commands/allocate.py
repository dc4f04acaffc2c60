from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tpuplan.api.allocate import allocate
from tpuplan.api.load import load_inputs, with_failed
from tpuplan.api.plans import PlanStore
from tpuplan.cli import options, output, planning
from tpuplan.cli.exit_codes import PATH, Exit, framed
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import refusal
from tpuplan.model.request import from_same_files
from tpuplan.results.allocation import Allocation
from tpuplan.text.words import listed


@click.command("allocate")
@click.argument("fleet", type=PATH)
@click.argument("requests", type=PATH, nargs=-1)
@planning.plan_options
@click.option(
    "--check",
    is_flag=True,
    help="Write nothing; exit 1 if the plan would change, or a slice differs from its request.",
)
@click.option(
    "--fail", multiple=True, metavar="ADDRESS", help="What if this part dies? Implies --dry-run."
)
@planning.placing_options
@options.estimate_option
@planning.all_option
@framed()
def command(
    fleet: Path,
    requests: tuple[Path, ...],
    slices: tuple[str, ...],
    priority: int | None,
    out: Path,
    message: str,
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
    circuit. REQUESTS are files or folders. With none, only repairs are made.

    \b
    Examples:
      tpuplan allocate fleet.yaml requests.yaml
      tpuplan allocate fleet.yaml --fail east/c3/h5
      tpuplan allocate fleet.yaml --slice urgent=4x4x8 --priority 9 --preempt
    """
    chosen, hosts_up = Options(**choices), options.share(host_availability, "host_availability")
    planning.check_usage(chosen, bool(requests), bool(slices), require_plan)
    extra = planning.ad_hoc_requests(slices, priority)

    def decide(previous: Plan | None) -> Allocation:
        if previous is None and require_plan:
            mend = "check --out, or drop --require-plan"
            raise refusal("no-plan", f"there is no plan here; {mend}", out.resolve())
        inventory, from_files = load_inputs(fleet, requests, previous, output.warn)
        asked = from_same_files(from_files, [*(from_files or ()), *extra])
        return allocate(
            with_failed(inventory, fail),
            asked if requests or extra else None,
            previous=previous,
            options=replace(chosen, strict=False) if check else chosen,  # it shows, then fails
        )

    store, fresh = PlanStore(out, warn=output.warn), chosen.fresh
    with output.progress("Planning"):
        if writes := not (dry_run or check or fail):
            result = store.update(decide, fresh=fresh, accept_edits=accept_edits, message=message)
        else:
            result = decide(store.running(fresh=fresh, accept_edits=accept_edits))
    if result.previous is None:
        output.tell(f"Found no plan in {out.resolve()}")
        output.tell("This is a first plan: every switch is taken to be empty.")
    if message and not result.fleet.history:
        output.tell("The message is not kept: the fleet file says `history: false`.")
    code = planning.show_allocation(
        result, out, hosts_up, form, writes=writes, everything=everything
    )
    if check and result.unmet:
        output.tell(f"Not as requested: {listed(note.slice for note in result.unmet)}.")
    elif check and result.changed:
        output.tell("The plan is out of date; run `tpuplan allocate` without --check.")
    else:
        return code
    return Exit.INVALID
