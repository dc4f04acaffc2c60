"""A simulation's results as tables."""

from collections.abc import Sequence

from rich.console import Group, RenderableType

from tpuplan.results.simulation import FATES, PolicyResult, Simulation
from tpuplan.text.units import DAY, duration_text
from tpuplan.text.words import counted
from tpuplan.views.intervals import interval, is_too_wide
from tpuplan.views.layout import Cell, bullets, page, section, table


def heading(simulation: Simulation) -> str:
    extent = f"{counted(simulation.chips, 'chip')} over {duration_text(simulation.days * DAY)}"
    if not simulation.is_random:
        return f"{extent}, with nothing random"
    runs = f"the mean of {simulation.runs:,} runs" if simulation.runs > 1 else "one run"
    return f"{extent}: {runs}, seed {simulation.seed}"


def simulation_view(simulation: Simulation) -> Group:
    results = simulation.results
    fates: list[list[Cell]] = [
        [fate_label(fate), *(f"{r.fates[fate].mean:.2%}" for r in results)] for fate in FATES
    ]
    ends, caveats = _goodput_interval(simulation)
    fates[1:1] = ends
    counts: list[list[Cell]] = [
        [name.replace("_", " "), *(_count(r.counts[name].mean) for r in results)]
        for name in results[0].counts
        if any(r.counts[name].mean for r in results)
    ]
    if len({result.days for result in results}) > 1:
        counts.append(["days", *(f"{result.days:,.1f}" for result in results)])
    waits = _wait_rows(results)
    if any(r.wait and r.wait.p95_seconds is None for r in results):
        caveats.append("Too few jobs were drawn for a p95; raise --days or --runs.")
    if any(r.counts["jobs_unfinished"].mean or r.counts["jobs_turned_away"].mean for r in results):
        caveats.append("Waits stop at the end of the run, and leave out jobs turned away.")
    if len(results) > 2:
        caveats.append("Each column after static is OCS with that one change, on the same events.")
    return page(
        heading(simulation),
        section("Where the chip-hours went", _columns(simulation, fates)),
        section("Events a run", _columns(simulation, counts)) if counts else None,
        section("Time in the queue, a job", _columns(simulation, waits)) if waits else None,
        section("Assumptions", bullets([*caveats, *simulation.assumptions])),
    )


def fate_label(fate: str) -> str:
    return "useful work" if fate == "useful" else fate.replace("_", " ")


def _count(mean: float) -> Cell:
    """A rare event is not rounded to none."""
    return f"{mean:.1g}" if 0 < mean < 0.95 else round(mean)


def _goodput_interval(simulation: Simulation) -> tuple[list[list[Cell]], list[str]]:
    """The rows of its two ends, and why any is left out."""
    if not simulation.is_random:
        return [], []
    lows: list[Cell] = ["  95%: from"]
    highs: list[Cell] = ["       to"]
    caveats: dict[str, None] = {}
    for result in simulation.results:
        goodput = result.fates["useful"]
        ends = interval(goodput, 1)
        if ends is None or is_too_wide(goodput):
            caveats["Too few runs to give an interval for useful work; raise --runs."] = ends = None
        elif not goodput.margin:
            caveats["Runs that all agree give no interval: they met no rarer event."] = ends = None
        lows.append(f"{ends[0]:.2%}" if ends else "-")
        highs.append(f"{ends[1]:.2%}" if ends else "-")
    return [lows, highs] if set(lows[1:]) != {"-"} else [], list(caveats)


def _wait_rows(results: Sequence[PolicyResult]) -> list[list[Cell]]:
    means = [{wait.chips: wait.mean_seconds.mean for wait in r.waits} for r in results]
    if not any(means):
        return []
    rows = {
        "p50": [r.wait.p50_seconds if r.wait else None for r in results],
        "p95": [r.wait.p95_seconds if r.wait else None for r in results],
        "mean": [r.wait.mean_seconds.mean if r.wait else None for r in results],
    }
    sizes = sorted(set().union(*means))
    for chips in sizes if len(sizes) > 1 else ():
        rows[f"  {counted(chips, 'chip')}"] = [mean.get(chips) for mean in means]
    return [
        [label, *("-" if seconds is None else duration_text(seconds) for seconds in row)]
        for label, row in rows.items()
    ]


def _columns(simulation: Simulation, rows: list[list[Cell]]) -> RenderableType:
    names = [result.name.replace("no ", "no\n") for result in simulation.results]
    names[1] = f"static,\n{simulation.static_model.removeprefix('fixed ')}"
    return table([" " * 16, *names], rows, right=range(1, len(names) + 1))
