"""A sweep as a plot: a panel for each quantity, along the option that has the most values."""

from collections import defaultdict
from itertools import cycle
from math import nan
from textwrap import fill
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tpuplan.text.units import DAY, HOUR, MINUTE
from tpuplan.text.words import printable, setting_text
from tpuplan.views.plots import COLOURS, STYLE, saved, titled_figure
from tpuplan.views.sweep import Column, Sweep, SweepLine

_DASHES: tuple[Any, ...] = (("-", "o"), ("--", "s"), (":", "^"), ("-.", "D"))
_MOST_TICKS = 12
_MOST_LINES = len(COLOURS)


def sweep_plot(sweep: Sweep, kind: str) -> bytes:
    values = {o: list(dict.fromkeys(row.values[o] for row in sweep.rows)) for o in sweep.options}
    along = max(values, key=lambda option: len(values[option]))
    lines: defaultdict[str, list[SweepLine]] = defaultdict(list)
    for row in sweep.rows:
        lines[setting_text({o: v for o, v in row.values.items() if o != along})].append(row)
    shown = dict(list(lines.items())[:_MOST_LINES])
    quantities: defaultdict[str, list[Column]] = defaultdict(list)
    for column in sweep.columns:
        quantities[column.quantity].append(column)
    styles = dict(zip(dict.fromkeys(c.series for c in sweep.columns), cycle(_DASHES)))
    with rc_context(STYLE):
        figure = titled_figure(fill(sweep.title, 75))
        panels = figure.subplots(1, len(quantities), squeeze=False)[0]
        for panel, columns in zip(panels, quantities.values(), strict=True):
            _draw(panel, columns, list(shown.values()), styles)
            _label_values(panel, along, values[along])
        keys = [
            Line2D([], [], color="black", linestyle=dashes, marker=marker, label=series)
            for series, (dashes, marker) in styles.items()
            if series
        ]
        keys += [
            Line2D([], [], color=colour, linewidth=5, label=_short(label, 44))
            for label, colour in zip(shown, COLOURS, strict=False)
            if label
        ]
        if any(row.number(f"{c.key}_low") is not None for row in sweep.rows for c in sweep.columns):
            keys.append(Line2D([], [], color="black", lw=5, alpha=0.3, label="95% interval"))
        if keys:
            widest = max(len(str(key.get_label())) for key in keys)
            cut = f"The first {len(shown)} of {len(lines)} lines" if len(lines) > len(shown) else ""
            figure.legend(
                handles=keys,
                loc="outside lower center",
                ncols=min(6, 110 // (widest + 6)),
                title=cut,
            )
        return saved(figure, kind)


def _draw(
    panel: Axes,
    columns: list[Column],
    lines: list[list[SweepLine]],
    styles: dict[str, tuple[str, str]],
) -> None:
    quantity, scale = columns[0].quantity, 1
    label = quantity if quantity[1:2].isdigit() else quantity[:1].upper() + quantity[1:]
    if columns[0].unit == "seconds":
        most = max(row.number(c.key) or 0 for rows in lines for row in rows for c in columns)
        units = (DAY, "days"), (HOUR, "hours"), (MINUTE, "minutes")
        scale, name = next((unit for unit in units if most >= 2 * unit[0]), (1, "seconds"))
        label += f", in {name}"

    def heights(rows: list[SweepLine], key: str) -> list[float]:
        return [nan if (value := row.number(key)) is None else value / scale for row in rows]

    for index, rows in enumerate(lines):
        colour = COLOURS[index] if len(lines) > 1 else "black"
        # Side by side, so that no line hides another.
        places = [place + 0.04 * (index - (len(lines) - 1) / 2) for place in range(len(rows))]
        for column in columns:
            dashes, marker = styles[column.series]
            values = heights(rows, column.key)
            panel.plot(places, values, color=colour, ls=dashes, marker=marker, clip_on=False)
            low, high = (heights(rows, f"{column.key}_{end}") for end in ("low", "high"))
            panel.vlines(places, low, high, color=colour, linewidth=5, alpha=0.3)
    panel.set_ylabel(label)
    panel.grid(axis="y", color="#dddddd")
    if columns[0].unit == "share":
        bottom, top = panel.get_ylim()
        panel.set_ylim(max(0, bottom), min(1, top))
        panel.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        panel.set_ylim(0, max(1, panel.get_ylim()[1]))
        panel.yaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 5, 10], integer=True))
        panel.yaxis.set_major_formatter("{x:,.10g}")


def _label_values(panel: Axes, option: str, values: list[str]) -> None:
    ticks = range(0, len(values), -(-len(values) // _MOST_TICKS))
    labels = [_short(values[tick], 20) for tick in ticks]
    is_crowded = sum(len(label) + 1 for label in labels) > 30
    panel.set_xticks(
        ticks, labels, rotation=45 * is_crowded, ha="right" if is_crowded else "center"
    )
    panel.set(xlabel=option, xlim=(-0.3, len(values) - 0.7))


def _short(text: str, most: int) -> str:
    return printable(text if len(text) <= most else "..." + text[3 - most :])
