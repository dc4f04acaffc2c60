"""Any command's sweep, as one table, sheet or JSON document."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rich.console import Group

from tpuplan.text.units import duration_text
from tpuplan.views.layout import bullets, page, section, table

Unit = Literal["share", "seconds", "number"]

WIRINGS = {"ocs": "OCS", "static": "static"}  # the start of a figure's key, and its series
_TEXTS: dict[Unit, Callable[[float], str]] = {
    "share": "{:.1%}".format,
    "seconds": duration_text,
    "number": lambda value: f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}",
}


@dataclass(frozen=True)
class Column:
    """A figure that the table and the plot show. Those of one quantity share a panel."""

    key: str  # in each row's figures; KEY_low and KEY_high, if there, are its interval
    quantity: str  # such as "goodput"
    series: str = ""  # such as "OCS"
    unit: Unit = "number"


@dataclass(frozen=True)
class SweepLine:
    values: Mapping[str, str]  # of the swept options
    figures: Mapping[str, object]  # all go to the sheet and the JSON; None is unknown
    assumptions: Sequence[str] = ()
    result: Mapping[str, Any] = field(default_factory=dict)  # the JSON of this row run alone

    def number(self, key: str) -> float | None:
        value = self.figures.get(key)
        return value if isinstance(value, int | float) else None


@dataclass(frozen=True)
class Sweep:
    title: str
    columns: Sequence[Column]
    rows: Sequence[SweepLine]
    notes: Sequence[str] = ()

    @property
    def options(self) -> list[str]:
        return list(self.rows[0].values)

    @property
    def assumptions(self) -> list[str]:
        """The first row's, marked where another row differs."""
        return [*self.notes] + [
            line if all(line in row.assumptions for row in self.rows) else f"First row: {line}"
            for line in self.rows[0].assumptions
        ]


def sweep_data(sweep: Sweep) -> dict[str, Any]:
    return {
        "sweep": {
            option: list(dict.fromkeys(row.values[option] for row in sweep.rows))
            for option in sweep.options
        },
        "rows": [
            {"options": dict(row.values), **row.figures, "result": row.result} for row in sweep.rows
        ],
        "assumptions": sweep.assumptions,
    }


def sweep_records(sweep: Sweep) -> list[dict[str, object]]:
    """An unknown figure is an empty cell. One that shares an option's name gives way."""
    return [
        {
            **row.values,
            **{
                f"result_{key}" if key in row.values else key: "" if value is None else value
                for key, value in row.figures.items()
            },
        }
        for row in sweep.rows
    ]


def sweep_view(sweep: Sweep) -> Group:
    headers = [f"{column.series}\n{column.quantity}" for column in sweep.columns]
    rows = [
        [*row.values.values(), *(_cell(row, column) for column in sweep.columns)]
        for row in sweep.rows
    ]
    first = len(sweep.options)
    return page(
        sweep.title,
        table([*sweep.options, *headers], rows, right=range(first, first + len(headers))),
        section("Assumptions", bullets(sweep.assumptions)) if sweep.assumptions else None,
    )


def _cell(row: SweepLine, column: Column) -> str:
    value = row.number(column.key)
    return "-" if value is None else _TEXTS[column.unit](value)
