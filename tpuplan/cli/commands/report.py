from pathlib import Path

import click

from tpuplan.api.load import load_fleet
from tpuplan.api.report import report
from tpuplan.cli import options, output, planning
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.views.report import report_html
from tpuplan.views.timing import maintenance_data


@click.command("report", cls=SectionedCommand)
@click.argument("fleet", type=PATH)
@click.argument("folder", type=PATH, default="plan", metavar="[PLAN]")
@option("--out FILE.html", "The page to write.", PATH, required=True)
@options.estimate_option
@options.state_option
@options.now_option
@framed()
def command(
    fleet: Path,
    folder: Path,
    out: Path,
    host_availability: str | None,
    state: Path | None,
    now: str | None,
    form: str,
) -> None:
    """Draw the fleet and the plan folder PLAN, as one HTML page that needs no network.

    It starts with what needs a person: slices that are down, restarts, stops,
    blocked drains and what waits.

    \b
    Example:
      tpuplan report fleet.yaml plan --out report.html
    """
    if out.suffix.lower() not in (".html", ".htm"):
        raise click.UsageError("--out names an .html file, such as report.html.")
    assumed = planning.stated_reliability(fleet, {"host_availability": host_availability})
    with output.progress("Drawing"):
        found = report(load_fleet(fleet, warn=output.warn), folder, assumed, state, now)
        output.save(out, report_html(found))
    if found.problems:
        output.tell("The plan no longer holds on this fleet, and the page says why.")
    if form == "json":
        output.show_json(
            {
                "file": str(out),
                "proved": not found.problems,
                "maintenance": maintenance_data(found.status.maintenance),
            }
        )
    else:
        output.say(f"Wrote {out}")
