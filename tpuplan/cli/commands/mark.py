from pathlib import Path

import click

from tpuplan.api.mark import mark, previewed
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option
from tpuplan.views.marked import marked_data, marked_view


@click.command("mark")
@click.argument("fleet", type=PATH)
@click.argument(
    "state", type=click.Choice(["failed", "ok", "draining", "cordoned"], case_sensitive=False)
)
@click.argument("parts", nargs=-1, required=True, metavar="PART...")
@option("--note TEXT", "Why, such as a ticket's number.")
@option(
    "--plan DIR", "Say what `allocate` will do to this plan.  [default: plan, if it is there]", PATH
)
@option("--all", "List every slice that this affects.", key="everything")
@framed()
def command(
    fleet: Path,
    state: str,
    parts: tuple[str, ...],
    note: str | None,
    plan: Path | None,
    everything: bool,
    form: str,
) -> None:
    """Record a failure, a mend, a drain or a cordon in the fleet file.

    A PART is a host's name, a pod's name, or an address such as east/c3/h5, east/c3, east/c3/x12+
    or east/x12. The plan does not change until you run `allocate`.

    \b
    Examples:
      tpuplan mark fleet.yaml failed tpu-a1-07 --note "DIMM"
      tpuplan mark fleet.yaml draining east/c3 east/c4
    """
    marked = mark(fleet, state, parts, note=note, plan=plan)
    if marked.changed:
        output.wrote()
    if plan is None and (found := options.plan_here()):
        marked = previewed(marked, found)
    output.result(
        form, lambda: marked_data(marked), lambda: marked_view(marked, everything=everything)
    )
    if form != "json":
        output.say(f"Wrote {fleet}" if marked.changed else f"No change to {fleet}")
