"""The options that say how a job trace, or any other sheet, is read."""

from collections.abc import Callable

import click

from tpuplan.cli.options import Command


def column_option(sheet: str, fields: str) -> Callable[[Command], Command]:
    return click.option(
        "--column",
        multiple=True,
        metavar="FIELD=HEADING",
        help=f"The column of {sheet} that gives {fields}.",
    )


def trace_options(command: Command) -> Command:
    command = click.option(
        "--chips-per-node",
        type=click.IntRange(1, 4096),
        metavar="N",
        help="For jobs that are sized in nodes.  [default: 4]",
    )(command)
    fields = "arrival, duration, start, end, shape, chips, nodes, priority or count"
    return column_option("--jobs", fields)(command)
