"""The options that say how a job trace is read."""

from collections.abc import Sequence

import click

from tpuplan.cli import options, output
from tpuplan.model.problem import refusal
from tpuplan.model.scenario import JobTrace
from tpuplan.text.words import quoted

OPTIONS = ("column",)

trace_options = click.option(
    "--column",
    multiple=True,
    metavar="FIELD=HEADING",
    help="The column of the jobs that gives arrival, duration, shape, priority or count.",
)


def headings(columns: Sequence[str]) -> dict[str, str]:
    """The heading that each `--column` gives a field."""
    found: dict[str, str] = {}
    for text in columns:
        field, _, heading = (part.strip() for part in text.partition("="))
        if not field or not heading:
            raise refusal(
                "usage", f"--column {quoted(text)} is not FIELD=HEADING; try count=slices"
            )
        if field.lower() in found:
            raise refusal("usage", f"--column names {quoted(field)} twice; keep one")
        found[field.lower()] = heading
    return found


class Reader:
    """The rows of a sweep share their job traces, which are read once."""

    def __init__(self) -> None:
        self._traces: dict[tuple[object, ...], JobTrace] = {}

    def read(self, given: options.Given) -> JobTrace:
        from tpuplan.api.simulate import load_jobs

        if (key := tuple(given[name] for name in ("jobs", *OPTIONS))) not in self._traces:
            self._traces[key] = load_jobs(given["jobs"], headings(given["column"]), output.warn)
        return self._traces[key]
