"""What the estimating commands share: their seed, confidence and plot, and their sheet."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from tpuplan.cli import output
from tpuplan.cli.flags import PATH, option, whole
from tpuplan.model.reliability import DEFAULT_CONFIDENCE
from tpuplan.views.sheets import csv_text


def _check_plot(
    context: click.Context, parameter: click.Parameter, path: Path | None
) -> Path | None:
    if path and plot_kind(path) not in ("png", "svg"):
        raise click.BadParameter("name a .png or an .svg file.")
    return path


seed_option = option("--seed S", "The seed of all randomness.", whole(0), default=0)
confidence_option = option(
    "--confidence C", "How sure the slices must be to run.", default=str(DEFAULT_CONFIDENCE)
)
plot_option = option(
    "--plot FILE", "Also draw the result, as .png or .svg.", PATH, callback=_check_plot
)


def plot_kind(path: Path) -> str:
    return path.suffix.lower().lstrip(".")


def save_plot(path: Path, picture: bytes) -> None:
    output.save(path, picture)
    output.tell(f"Wrote {path}")


def show_sheet(records: Sequence[Mapping[str, Any]], assumptions: Sequence[str]) -> None:
    output.write_data(csv_text(records))
    output.tell(*assumptions)
