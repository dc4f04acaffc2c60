from pathlib import Path
from typing import Any

import click

from tpuplan.api.mark import Mark, mark, previewed
from tpuplan.cli import options, output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, choice, option, whole
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.views.marked import marked_data, marked_view


@click.command("mark", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("state", type=choice(Mark))
@click.argument("parts", nargs=-1, required=True, metavar="PART...")
@option(
    "--from T", "For maintenance: a window starts then, such as 2027-01-05T06:00Z.", key="start"
)
@option("--by T", "For maintenance: a campaign must be done by then.")
@option("--for D", "How long the window, or one cube's service, lasts.", key="length")
@option(
    "--at-once N", "The most cubes of a campaign in service together.  [default: all]", whole(1)
)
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
    **terms: Any,
) -> None:
    """Record a failure, a mend, a drain, a cordon or maintenance in the fleet file.

    A PART is a host's name, a pod's name, or an address such as east/c3/h5, east/c3, east/c3/x12+
    or east/x12. The plan does not change until you run `allocate`.

    \b
    Examples:
      tpuplan mark fleet.yaml failed tpu-a1-07 --note "DIMM"
      tpuplan mark fleet.yaml draining east/c3 east/c4
      tpuplan mark fleet.yaml maintenance east --from 2027-01-05T06:00Z --for 8h
      tpuplan mark fleet.yaml maintenance west --by 2027-03-01 --for 1h
      tpuplan mark fleet.yaml serviced west/c1
    """
    marked = mark(fleet, state, parts, note=note, plan=plan, **terms)
    if marked.changed:
        output.wrote()
    if plan is None and (found := options.plan_here()):
        marked = previewed(marked, found)
    output.result(
        form, lambda: marked_data(marked), lambda: marked_view(marked, everything=everything)
    )
    if form != "json":
        output.say(f"Wrote {fleet}" if marked.changed else f"No change to {fleet}")
