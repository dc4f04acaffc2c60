"""Sizings side by side: the rows of a sweep, or the years of one."""

from collections.abc import Mapping, Sequence

from tpuplan.results.sizing import Purchase, Sizing, SizingRow
from tpuplan.views.sizing import sizing_data
from tpuplan.views.sweep import WIRINGS, Column, Sweep, SweepLine


def sizing_sweep(settings: Sequence[Mapping[str, str]], results: Sequence[Sizing]) -> Sweep:
    rows = [
        SweepLine(
            values, _figures(result, result.rows[-1].year), result.assumptions, sizing_data(result)
        )
        for values, result in zip(settings, results, strict=True)
    ]
    is_growing = any(result.rows[-1].year > 1 for result in results)
    return _sweep("The hardware that is needed" + " in the last year" * is_growing, rows)


def years_sweep(result: Sizing) -> Sweep:
    years = range(1, result.rows[-1].year + 1)
    rows = [SweepLine({"year": str(year)}, _figures(result, year)) for year in years]
    return _sweep("The hardware that is needed", rows)


def _sweep(title: str, rows: Sequence[SweepLine]) -> Sweep:
    columns = [
        Column(f"{key}_{figure}", quantity, name)
        for figure, quantity in (("cubes", "cubes"), ("pods", "pods"), ("cost", "cost a year"))
        for key, name in WIRINGS.items()
        if figure != "cost" or any(row.number(f"{key}_cost") for row in rows)
    ]
    notes = [
        "Each figure is of all the generations together. Every row meets the same random faults.",
        "The CSV adds each row's chance and lower bound, and the JSON its whole answer.",
    ]
    return Sweep(title, columns, rows, notes)


def _figures(result: Sizing, year: int) -> dict[str, object]:
    """Of all the generations together."""
    rows: list[SizingRow] = [row for row in result.rows if row.year == year]
    figures: dict[str, object] = {"cubes_lower_bound": sum(row.cubes_lower_bound for row in rows)}
    for key in WIRINGS:
        bought: list[Purchase] = [getattr(row, key) for row in rows]
        layout = sum((one.layout for one in bought[1:]), bought[0].layout) if all(bought) else None
        costs = [one.cost.per_year for one in bought if one and one.cost]
        for figure in ("cubes", "pods", "probability"):
            figures[f"{key}_{figure}"] = getattr(layout, figure, None)
        figures[f"{key}_cost"] = sum(costs) if len(costs) == len(rows) else None
    return figures
