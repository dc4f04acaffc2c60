from pathlib import Path

import click

from tpuplan.api.imports import import_csv, import_kubernetes
from tpuplan.cli import output
from tpuplan.cli.exit_codes import PATH, framed
from tpuplan.text.words import counted


@click.command("import")
@click.argument("kind", type=click.Choice(["kubernetes", "csv"], case_sensitive=False))
@click.argument("files", type=PATH, nargs=-1, metavar="[FILE]...")
@click.option("--context", metavar="NAME", help="Read this cluster of your kubeconfig.")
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
    files: tuple[Path, ...],
    context: str | None,
    out: Path | None,
    source: str | None,
    pod: str | None,
    generation: str | None,
    managed: str | None,
    form: str,
) -> None:
    """Make a fleet file, or refresh its health and keep all that you wrote in it.

    FILE is the output of `kubectl get nodes,slices` with -o json or -o yaml, or a sheet of cubes or
    hosts; - is stdin. With no FILE it reads the cluster that --context or the fleet names.

    \b
    Examples:
      tpuplan import kubernetes --context prod-tpu --out fleet.yaml
      tpuplan import kubernetes nodes.json --out fleet.yaml
      tpuplan import csv racks.csv --out fleet.yaml
    """
    paths = [Path("/dev/stdin") if str(file) == "-" else file for file in files]
    if context is not None and (paths or not context):
        raise click.UsageError("--context takes the name of a cluster to read, and no FILE.")
    if kind == "csv":
        if len(paths) != 1:
            raise click.UsageError("`import csv` takes one FILE.")
        result = import_csv(paths[0], out, source or kind, pod, generation, managed)
    elif pod or generation or managed:
        raise click.UsageError("--pod, --generation and --managed are for csv; nodes have labels.")
    else:
        result = import_kubernetes(paths, out, source or kind, context)
    if out and result.changed:
        output.wrote()
    for note in result.notes:
        output.tell(note)
    counts = (
        f"{counted(result.pods, 'pod')}, {counted(result.cubes, 'cube')}, "
        f"{counted(result.failures, 'failure')}"
    )
    if form == "json":
        output.show_json({key: value for key, value in vars(result).items() if key != "fleet"})
    elif out:
        output.say(f"{'Wrote' if result.changed else 'No change to'} {out}: {counts}.")
    else:
        output.write_data(result.text)
