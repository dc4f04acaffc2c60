from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tpuplan.api.advice import commands_for, ways_out_after
from tpuplan.api.plans import PlanStore
from tpuplan.api.replan import Inputs, allocate_in
from tpuplan.cli import options, output, planning
from tpuplan.cli.exit_codes import Exit, framed
from tpuplan.cli.flags import PATH, as_typed, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.cli.reliability import reliability_options
from tpuplan.model.options import Options


@click.command("allocate", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("requests", type=PATH, nargs=-1)
@planning.plan_options
@option(
    "--check",
    "Write nothing; exit 1 if the plan would change, or a slice differs from its request.",
)
@option("--fail ADDRESS...", "What if this part dies? Implies --dry-run.")
@planning.placing_options
@options.all_option("slice")
@reliability_options()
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
    assumed, chosen = planning.stated_reliability(fleet, choices), Options(**choices)
    planning.check_usage(chosen, bool(requests), bool(slices), require_plan)
    extra = planning.ad_hoc_requests(slices, priority)

    writes = not (dry_run or check or fail)
    with output.progress("Planning"):
        result = allocate_in(
            PlanStore(out, warn=output.warn),
            Inputs(fleet, requests, extra, fail),
            replace(chosen, strict=False) if check else chosen,  # a check shows, and then fails
            require_plan=require_plan,
            accept_edits=accept_edits,
            message=message if writes else None,
            is_check=check,
        )
    if result.previous is None:
        output.tell(f"Found no plan in {out.resolve()}")
        output.tell("This is a first plan: every switch is taken to be empty.")
    if message and not result.fleet.history:
        output.tell("The message is not kept: the fleet file says `history: false`.")
    commands = commands_for(result.fleet, out, result.time, chosen.now)
    first = [commands.mark("failed", *fail)] if fail else []
    if not writes and result.changed:
        first.append(as_typed(without=("dry_run", "check", "fail", "form", "everything")))
    advice = ways_out_after(result, commands, first), commands
    code = planning.show_allocation(
        result, out, assumed, form, writes=writes, everything=everything, advice=advice
    )
    if check and (fault := result.out_of_date):
        output.tell(fault)
        return Exit.INVALID
    return code
