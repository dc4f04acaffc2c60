from pathlib import Path

import click

from tpuplan.api.load import load_fleet
from tpuplan.api.plans import load_plan
from tpuplan.api.status import part_status, slice_status, status
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.model.address import find_pod
from tpuplan.views.detail import part_data, part_view, slice_data, slice_view
from tpuplan.views.status import status_data, status_view


@click.command("status", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, required=False, metavar="[PLAN]")
@option("--part ADDRESS", "What uses this part? Is it safe to pull?")
@option("--slice NAME", "Show one slice or gang, with its hosts.", key="name")
@option("--pod NAME...", "Draw only this pod's map.", key="pods")
@option("--all", "Draw every pod's map, however many.", key="everything")
@options.state_option
@options.now_option
@framed()
def command(
    fleet: Path,
    folder: Path | None,
    part: str | None,
    name: str | None,
    pods: tuple[str, ...],
    everything: bool,
    state: Path | None,
    now: str | None,
    form: str,
) -> None:
    """Draw each pod, a cell a cube, and say what waits and what still fits.

    PLAN is the plan folder (default: plan). Until there is one, nothing is shown as running.

    \b
    Examples:
      tpuplan status fleet.yaml
      tpuplan status fleet.yaml --part tpu-a1-07
    """
    if (part is not None) + (name is not None) + bool(pods) > 1:
        raise click.UsageError("Give one of --part, --slice and --pod.")
    folder = folder or options.plan_here()
    if folder is None and (part is not None or name is not None):
        raise click.UsageError(
            "There is no plan/ here; for --part and --slice, name the plan's folder after FLEET."
        )
    inventory = load_fleet(fleet, warn=output.warn)
    plan = load_plan(folder) if folder else None
    if plan and part is not None:
        found = part_status(inventory, plan, part, state=state, now=now)
        output.result(form, lambda: part_data(found), lambda: part_view(found))
    elif plan and name is not None:
        shown = slice_status(inventory, plan, name, state=state, now=now)
        output.result(form, lambda: slice_data(shown), lambda: slice_view(shown))
    else:
        only, whole = (
            [find_pod(inventory, pod).name for pod in pods],
            status(inventory, plan, state=state, now=now),
        )
        if plan is None:
            output.tell(
                "There is no plan/ here and none was named, so nothing is shown as running."
            )
        output.result(
            form,
            lambda: status_data(whole),
            lambda: status_view(whole, only, everything=everything),
        )
