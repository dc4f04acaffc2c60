"""The days and the cost of a run against its chips."""

from collections.abc import Sequence

from matplotlib import rc_context
from matplotlib.ticker import EngFormatter, NullLocator

from tpuplan.results.ranking import Ranking
from tpuplan.views.plots import COLOURS, STYLE, saved, titled_figure
from tpuplan.views.runs import leaders


def run_plot(rankings: Sequence[Ranking], kind: str) -> bytes:
    """With no price, its cost is in chip-days."""
    workload, found = rankings[0].workload, leaders(rankings)
    assert workload is not None
    points = [(c.network.shape.chips * workload.slices, c.run) for c in found if c.run]
    chips, runs = [count for count, _ in points], [run for _, run in points]
    is_priced = any(run.cost is not None for run in runs)
    with rc_context(STYLE):
        figure = titled_figure(f"{workload.name} on {rankings[0].generation}: the whole run")
        days, cost = figure.subplots(1, 2)
        ends = [run.days_low for run in runs], [run.days_high for run in runs]
        days.fill_between(chips, *ends, color=COLOURS[5], alpha=0.3, label="by the step's range")
        days.plot(chips, [run.days for run in runs], "o-", color=COLOURS[0], label="median")
        days.plot(chips, [run.days_p90 for run in runs], "--", color=COLOURS[2], label="p90")
        days.set(title="Days to finish", ylabel="Days")
        days.legend()
        spent = [(run.cost or 0) if is_priced else count * run.days for count, run in points]
        cost.plot(chips, spent, "o-", color=COLOURS[1])
        cost.set(title="Cost", ylabel="In your prices" if is_priced else "Chip-days")
        cost.set_ylim(top=1.1 * max(spent, default=1))
        cost.yaxis.set_major_formatter(EngFormatter(sep=""))
        for panel in (days, cost):
            panel.set_xscale("log", base=2)
            panel.set_xticks(chips, [f"{count:,}" for count in chips], rotation=45)
            panel.xaxis.set_minor_locator(NullLocator())
            panel.set_xlabel("Chips")
            panel.set_ylim(bottom=0)
            panel.grid(axis="y", color="#dddddd")
        return saved(figure, kind)
