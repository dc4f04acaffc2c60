"""Plots, as the bytes of a PNG or SVG file. The same result gives the same bytes."""

import io
from itertools import cycle, groupby
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from tpuplan.results.goodput import Goodput
from tpuplan.results.simulation import FATES, Simulation
from tpuplan.text.units import given_share_text
from tpuplan.text.words import counted
from tpuplan.views.simulation import fate_label, heading

# Told apart by most kinds of colour vision.
COLOURS = ("#0072B2", "#009E73", "#D55E00", "#CC79A7", "#E69F00", "#56B4E9", "#777777", "#F0E442")
STYLE: Any = {
    "font.size": 14,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a user's text may hold dollar signs
    "svg.hashsalt": "tpuplan",
}


def goodput_plot(result: Goodput, kind: str) -> bytes:
    with rc_context(STYLE):
        figure = titled_figure(
            f"Goodput of {counted(result.chips, 'chip')}, "
            f"at {given_share_text(result.confidence)} confidence"
        )
        ocs, static = figure.subplots(1, 2, sharey=True)
        ocs.set_title("Optical circuit switches")
        static.set_title("Static wiring, in fixed blocks")
        _as_shares(ocs)
        by_host = groupby(reversed(result.rows), lambda row: row.host_availability)
        for index, ((host, group), colour, marker) in enumerate(
            zip(by_host, cycle(COLOURS), cycle("os^Dv"))
        ):
            rows = list(group)
            sizes = [row.chips for row in rows]
            # Lines often coincide, so each is thinner than the one beneath it.
            width = max(1.5, 6 - 2 * index)
            for panel, shares in (
                (ocs, [r.ocs.goodput for r in rows]),
                (static, [r.static.goodput for r in rows]),
            ):
                panel.plot(
                    sizes,
                    shares,
                    marker=marker,
                    color=colour,
                    linewidth=width,
                    markersize=5 + 1.5 * width,
                    label=given_share_text(host),
                    clip_on=False,
                )
        for panel in (ocs, static):
            panel.set_xscale("log", base=2)
            panel.set_xticks(sizes, [str(size) for size in sizes], rotation=45)
            panel.xaxis.set_minor_locator(NullLocator())
            panel.set_xlabel("Chips in a slice")
            panel.grid(axis="y", color="#dddddd")
        ocs.set_ylabel("Share of chips in running slices")
        ocs.legend(title="Host availability", loc="best")
        return saved(figure, kind)


def simulation_plot(simulation: Simulation, kind: str) -> bytes:
    with rc_context(STYLE):
        figure = titled_figure(heading(simulation))
        over_time, shares = figure.subplots(1, 2, sharey=True, width_ratios=(5, 3))
        results = simulation.results
        names = [result.name for result in results]
        names[1] += f", {simulation.static_model}"
        for index, (result, colour) in enumerate(zip(results, cycle(("#000000", *COLOURS[2:])))):
            spans = len(result.timeline)
            days = [(span + 0.5) * result.days / spans for span in range(spans)]
            width = (3, 1.8, 1)[min(index, 2)]  # lines often coincide
            over_time.plot(
                days, result.timeline, color=colour, label=names[index], lw=width, clip_on=False
            )
        over_time.set(
            title="Chips in running jobs", xlabel="Day", xlim=(0, max(r.days for r in results))
        )
        over_time.set_ylabel("Share of the fleet")
        over_time.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        over_time.legend(loc="upper center", bbox_to_anchor=(0.5, -0.12), ncols=3)
        _as_shares(over_time)
        below = [0.0] * len(results)
        for fate, colour in zip(FATES, COLOURS, strict=True):
            heights = [result.fates[fate].mean for result in results]
            shares.bar(names, heights, bottom=below, color=colour, label=fate_label(fate))
            below = [base + height for base, height in zip(below, heights, strict=True)]
        shares.set_title("Where the chip-hours went")
        if len(results) > 2:
            shares.set_xticks(range(len(names)), names, rotation=45, ha="right")
        shares.legend(loc="center left", bbox_to_anchor=(1, 0.5), reverse=True)
        return saved(figure, kind)


def titled_figure(title: str) -> Figure:
    figure = Figure(figsize=(12, 6.75), layout="constrained")
    figure.suptitle(title, fontsize=19, fontweight="bold")
    return figure


def _as_shares(panel: Axes) -> None:
    panel.set_ylim(0, 1)
    panel.yaxis.set_major_formatter(PercentFormatter(1))


def saved(figure: Figure, kind: str) -> bytes:
    stream = io.BytesIO()
    figure.savefig(
        stream, format=kind, dpi=120, metadata={"Date" if kind == "svg" else "Software": None}
    )
    return stream.getvalue()
