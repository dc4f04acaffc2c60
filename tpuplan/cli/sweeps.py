"""`--sweep OPTION=A,B,C`, for any command: the grid of its options, and how the rows are shown."""

from collections.abc import Collection
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from tpuplan.api.settings import Given, SweepRow
from tpuplan.cli import estimates, output
from tpuplan.cli.flags import option
from tpuplan.cli.repeated_options import NEVER_SWEPT
from tpuplan.model.problem import refusal
from tpuplan.text.words import quoted, suggestion
from tpuplan.views.sweep import Sweep, sweep_data, sweep_records, sweep_view

MOST_ROWS = 1000

sweep_option = option(
    "--sweep OPTION=A,B,C...", "A row for each value of an option. Several make a grid."
)
dask_option = option("--dask ADDRESS", "Spread the runs over this Dask scheduler's workers.")


def grid(given: Given, fixed: Collection[str] = ()) -> list[SweepRow]:
    """A point for each row; the last sweep varies fastest. With none, one point with no values.

    `fixed` names more options that cannot be swept, such as `write-fleet`.
    """
    context = click.get_current_context()
    options = {
        flag.removeprefix("--"): option
        for option in context.command.params
        for flag in option.opts
        if isinstance(option, click.Option) and flag.startswith("--")
    }
    axes: dict[str, dict[str, Any]] = {}
    for text in given["sweep"]:
        name, texts = _parsed(text, options, {*fixed, *(flag[2:] for flag in NEVER_SWEPT)})
        option = options[name]
        if name in axes:
            raise refusal("usage", f"--sweep names {name} twice; put all its values in one")
        if context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE:
            raise refusal("usage", f"--{name} is both given and swept; keep one")
        axes[name] = {text: _converted(context, name, option, text) for text in texts}
    if (rows := prod(map(len, axes.values()))) > MOST_ROWS:
        raise refusal(
            "limit", f"the sweep has {rows:,} rows, over the limit of {MOST_ROWS:,}; drop values"
        )
    settings = [dict(zip(axes, texts, strict=True)) for texts in product(*axes.values())]
    return [
        SweepRow(row, {**given, **{str(options[n].name): axes[n][text] for n, text in row.items()}})
        for row in settings
    ]


def _parsed(text: str, options: Collection[str], fixed: Collection[str]) -> tuple[str, list[str]]:
    written, _, listing = text.partition("=")
    name = written.strip().lstrip("-").replace("_", "-").lower()
    if name in fixed and name in options:
        raise refusal("usage", f"--{name} cannot be swept; give it once, for all the rows")
    if name not in options:
        mend = suggestion(name, [option for option in options if option not in fixed])
        raise refusal("usage", f"--sweep: there is no option {quoted(written)}; {mend}")
    values = [value.strip() for value in listing.split(",")]
    if not all(values):
        raise refusal("usage", f"--sweep {quoted(text)} lacks a value; write {name}=A,B,C")
    if len(set(values)) < len(values):
        raise refusal("usage", f"--sweep {quoted(text)} has a value twice; drop one")
    return name, values


def _converted(context: click.Context, name: str, option: click.Option, text: str) -> Any:
    try:
        return option.type_cast_value(context, [text] if option.multiple else text)
    except click.BadParameter as error:
        raise refusal("usage", f"--sweep {name}: {error.message}") from None


def show(sweep: Sweep, form: str, plot: Path | None) -> None:
    if plot:
        from tpuplan.views.sweep_plot import sweep_plot

        estimates.save_plot(plot, sweep_plot(sweep, estimates.plot_kind(plot)))
    if form == "csv":
        estimates.show_sheet(sweep_records(sweep), sweep.assumptions)
    else:
        output.result(form, lambda: sweep_data(sweep), lambda: sweep_view(sweep))
