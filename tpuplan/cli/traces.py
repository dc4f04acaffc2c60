"""The options that say how a job trace, or any other sheet, is read."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from tpuplan.cli import options, output
from tpuplan.cli.options import Command
from tpuplan.model.problem import refusal
from tpuplan.text.words import quoted

if TYPE_CHECKING:
    from tpuplan.model.scenario import JobTrace

OPTIONS = "column", "chips_per_node"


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


def headings(columns: Sequence[str]) -> dict[str, str]:
    """The heading that each `--column` gives a field."""
    found: dict[str, str] = {}
    for text in columns:
        field, _, heading = (part.strip() for part in text.partition("="))
        if not field or not heading:
            raise refusal(
                "usage", f"--column {quoted(text)} is not FIELD=HEADING; try duration=Runtime"
            )
        if field.lower() in found:
            raise refusal("usage", f"--column names {quoted(field)} twice; keep one")
        found[field.lower()] = heading
    return found


class Reader:
    """The rows of a sweep share their job traces, which are read once."""

    def __init__(self) -> None:
        self._traces: dict[tuple[object, ...], JobTrace] = {}

    def read(self, given: options.Given) -> "JobTrace":
        from tpuplan.api.simulate import load_jobs

        if (key := tuple(given[name] for name in ("jobs", *OPTIONS))) not in self._traces:
            chosen, chips = headings(given["column"]), given["chips_per_node"]
            self._traces[key] = load_jobs(given["jobs"], chosen, output.warn, chips)
        return self._traces[key]
