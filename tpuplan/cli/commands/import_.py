from pathlib import Path

import click

from tpuplan.api.imports import import_csv, import_gcloud, import_kubernetes, import_slurm
from tpuplan.api.settings import headings
from tpuplan.cli import output
from tpuplan.cli.exit_codes import framed
from tpuplan.cli.flags import PATH, choice, option
from tpuplan.cli.help_sections import SectionedCommand
from tpuplan.cli.options import column_option
from tpuplan.text.words import counted, listed

_KINDS = ["kubernetes", "csv", "slurm", "gcloud"]
_FLAG_KINDS = {
    "--context": ["kubernetes"],
    "--pod": ["csv", "gcloud"],
    "--generation": ["csv", "gcloud"],
    "--managed": ["csv", "gcloud"],
    "--column": ["csv"],
    "--role": ["csv"],
    "--workloads": ["kubernetes"],
    "--tolerate": ["kubernetes"],
}


@click.command("import", cls=SectionedCommand)
@click.argument("kind", type=click.Choice(_KINDS, case_sensitive=False))
@click.argument("files", type=PATH, nargs=-1, metavar="[FILE]...")
@option("--context NAME", "Read this cluster of your kubeconfig.")
@option("--workloads", "Have `sync` serve that cluster's gated Pods.")
@option("--tolerate KEY...", "A taint that your jobs tolerate, and so closes no cube.")
@option("--out FLEET", "Make or refresh this file.  [default: print it]", PATH)
@option(
    "--source NAME",
    "Marks what this import writes.  [default: a sheet's file name, or else the kind]",
)
@option("--pod NAME", "For a file that names no pod.")
@option("--generation G", "For a file that gives no generation.")
@option("--managed", "For a CSV of pods that GKE programs.", choice(["gke"]))
@column_option("a CSV", "host, cube, state or another field")
@option("--role NAME...", "The role of the hosts, in NetBox.")
@framed()
def command(
    kind: str,
    files: tuple[Path, ...],
    context: str | None,
    workloads: bool,
    tolerate: tuple[str, ...],
    out: Path | None,
    source: str | None,
    pod: str | None,
    generation: str | None,
    managed: str | None,
    column: tuple[str, ...],
    role: tuple[str, ...],
    form: str,
) -> None:
    """Make a fleet file, or refresh its health and keep all that you wrote in it.

    \b
    FILE, or - for stdin, holds:
      kubernetes  `kubectl get nodes,slices` with -o json or -o yaml. With no
                  FILE it reads the cluster that --context or the fleet names
      csv         a sheet of cubes, hosts and parts, or NetBox's devices
      slurm       `sinfo`, for a fleet that names its hosts
      gcloud      `gcloud compute reservations sub-blocks list`

    \b
    Examples:
      tpuplan import kubernetes --context prod-tpu --out fleet.yaml
      tpuplan import kubernetes nodes.json --out fleet.yaml
      tpuplan import csv racks.csv --out fleet.yaml
      sinfo | tpuplan import slurm - --out fleet.yaml
      tpuplan import gcloud sub-blocks.json --out fleet.yaml
    """
    paths = [Path("/dev/stdin") if str(file) == "-" else file for file in files]
    if context is not None and (paths or not context):
        raise click.UsageError("--context takes the name of a cluster to read, and no FILE.")
    values = (context, pod, generation, managed, column, role, workloads, tolerate)
    for (flag, kinds), value in zip(_FLAG_KINDS.items(), values, strict=True):
        if value and kind not in kinds:
            raise click.UsageError(f"{flag} is for {listed(kinds)}, and not for {kind}.")
    if kind != "kubernetes" and len(paths) != 1:
        raise click.UsageError(f"`import {kind}` takes one FILE, or - for stdin.")
    if kind == "csv":
        columns = headings(column)
        result = import_csv(paths[0], out, source, pod, generation, managed, columns, role)
    elif kind == "slurm":
        result = import_slurm(paths[0], out, source or kind)
    elif kind == "gcloud":
        result = import_gcloud(paths[0], out, source or kind, pod, generation)
    else:
        result = import_kubernetes(
            paths, out, source or kind, context, tolerate=tolerate, workloads=workloads
        )
    if out and result.changed:
        output.wrote()
    if result.read_as:
        output.tell_prose(f"Read as {result.read_as}.")
    for note in result.notes:
        output.tell_prose(note)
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
