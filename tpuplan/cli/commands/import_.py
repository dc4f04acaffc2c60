from dataclasses import asdict
from pathlib import Path

import click

from tpuplan.api.imports import import_csv, import_kubernetes
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.text.words import counted


@click.command("import")
@click.argument("kind", type=click.Choice(["kubernetes", "csv"], case_sensitive=False))
@click.argument("file", type=PATH)
@click.option(
    "--out", type=PATH, metavar="FLEET", help="Make or refresh this file.  [default: print it]"
)
@click.option(
    "--source", metavar="NAME", help="Marks what this import writes.  [default: its kind]"
)
@click.option("--pod", metavar="NAME", help="For a CSV with no pod column.")
@click.option("--generation", metavar="G", help="For a CSV with no generation column.")
@click.option("--managed", type=click.Choice(["gke"]), help="For a CSV of pods that GKE programs.")
@framed()
def command(
    kind: str,
    file: Path,
    out: Path | None,
    source: str | None,
    pod: str | None,
    generation: str | None,
    managed: str | None,
    form: str,
) -> None:
    """Make a fleet file, or refresh its health and keep all that you wrote in it.

    FILE is the output of `kubectl get nodes -o json`, or a sheet of cubes or hosts; - is stdin.

    \b
    Examples:
      tpuplan import kubernetes nodes.json --out fleet.yaml
      tpuplan import csv racks.csv --out fleet.yaml
    """
    file = Path("/dev/stdin") if str(file) == "-" else file
    if kind == "csv":
        result = import_csv(file, out, source or kind, pod, generation, managed)
    elif pod or generation or managed:
        raise click.UsageError("--pod, --generation and --managed are for csv; nodes have labels.")
    else:
        result = import_kubernetes(file, out, source or kind)
    if out and result.changed:
        output.wrote()
    for note in result.notes:
        output.tell(note)
    counts = (
        f"{counted(result.pods, 'pod')}, {counted(result.cubes, 'cube')}, "
        f"{counted(result.failures, 'failure')}"
    )
    if form == "json":
        output.show_json(asdict(result))
    elif out:
        output.say(f"{'Wrote' if result.changed else 'No change to'} {out}: {counts}.")
    else:
        output.write_data(result.text)
