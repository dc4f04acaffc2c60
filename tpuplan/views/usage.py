"""Tables of what each pod has left, and short forms of a slice's cubes."""

import re
from collections.abc import Sequence
from itertools import groupby

from rich.table import Table

from tpuplan.model.plan import Slice
from tpuplan.results.usage import PodUsage, Use
from tpuplan.views.layout import Cell, table

_OWN_COLUMN = (Use.TORUS, Use.PARTLY_USED, Use.FREE, Use.SPARE, Use.DEGRADED, Use.FAILED)


def usage_table(pods: Sequence[PodUsage], most: int | None) -> Table:
    """A row a pod, or one row for them all if there are too many."""

    is_draining = any(pod.counts[Use.DRAINING] for pod in pods)
    columns = [*_OWN_COLUMN, *[Use.DRAINING] * is_draining]

    def row(name: str, group: Sequence[PodUsage]) -> list[Cell]:
        counts = [sum(pod.counts[use] for pod in group) for use in columns]
        total = sum(len(pod.cubes) for pod in group)
        return [name, total, *counts, total - sum(counts)]

    rows = [row(pod.name, [pod]) for pod in pods] if most is None or len(pods) <= most else []
    if len(pods) > 1:
        rows.append(row(f"all {len(pods)}", pods))
    headers = ["pod", "cubes", *(use.value for use in columns), "closed"]
    if is_draining:  # one more column has to fit
        headers = [header.replace(" ", "\n") for header in headers]
    return table(headers, rows, right=range(1, len(headers)))


def usage_data(pod: PodUsage) -> dict[str, object]:
    return {
        "name": pod.name,
        "generation": pod.generation,
        "used_chips": pod.used_chips,
        "switches_down": list(pod.switches_down),
        "cube_counts": {use.name.lower(): pod.counts[use] for use in Use},
    }


def cubes_text(placed: Slice) -> str:
    """The cubes in grid order, with runs such as c5-c12 shortened."""

    def run_key(item: tuple[int, str | None]) -> object:
        match = re.fullmatch(r"(.*?)([0-9]{1,9})", item[1] or "")
        return (match[1], int(match[2]) - item[0]) if match else item

    parts = []
    for _, run in groupby(enumerate(placed.cubes), run_key):
        names = [name or "(lost)" for _, name in run]
        parts += [f"{names[0]}..{names[-1]}"] if len(names) > 2 else names
    if placed.partition:
        return f"{parts[0]}@{placed.partition}"
    origin = "@{}.{}.{}".format(*placed.origin) if placed.origin else ""
    return " ".join(parts) + origin
