"""What a sweep of simulations shows of each."""

from collections.abc import Mapping, Sequence

from tpuplan.results.simulation import PolicyResult, Simulation
from tpuplan.views.intervals import interval, is_too_wide
from tpuplan.views.simulation import heading
from tpuplan.views.simulation_data import simulation_data
from tpuplan.views.sweep import WIRINGS, Column, Sweep, SweepLine


def simulation_sweep(
    settings: Sequence[Mapping[str, str]], simulations: Sequence[Simulation]
) -> Sweep:
    rows = [
        SweepLine(values, _figures(simulation), simulation.assumptions, simulation_data(simulation))
        for values, simulation in zip(settings, simulations, strict=True)
    ]
    columns = [
        Column(f"{key}_goodput", "useful work", name, "share") for key, name in WIRINGS.items()
    ]
    columns += [
        Column(f"{key}_wait_p95_seconds", "p95 wait", name, "seconds")
        for key, name in WIRINGS.items()
        # In an always-full queue no job arrives, and a wait says nothing of service.
        if any(simulation.results[0].counts["jobs_arrived"].mean for simulation in simulations)
    ]
    headings = set(map(heading, simulations))
    title = headings.pop() if len(headings) == 1 else "Simulations, with switches and without"
    notes = [_precision(simulations)]
    if "seed" not in settings[0] and any(simulation.is_random for simulation in simulations):
        notes.append("Every row has the same random draws, for each part and for the jobs.")
    for index, name in enumerate(WIRINGS.values()):
        if most := max(map(_turned_away, (s.results[index] for s in simulations))):
            notes.append(f"The {name} waits leave out jobs turned away: up to {most:.1%} of all.")
    return Sweep(title, columns, rows, notes)


def _turned_away(result: PolicyResult) -> float:
    return result.counts["jobs_turned_away"].mean / (result.counts["jobs_arrived"].mean or 1)


def _figures(simulation: Simulation) -> dict[str, object]:
    return {
        f"{key}_{name}": value
        for key, result in zip(WIRINGS, simulation.results, strict=False)
        for name, value in _wiring_figures(result).items()
    }


def _wiring_figures(result: PolicyResult) -> dict[str, float | None]:
    goodput, wait = result.fates["useful"], result.wait
    low, high = (None if is_too_wide(goodput) else interval(goodput, 1)) or (None, None)
    counts = "faults", "interruptions", "jobs_completed", "jobs_turned_away", "jobs_unfinished"
    return {
        "goodput": goodput.mean,
        "goodput_low": low,
        "goodput_high": high,
        "wait_mean_seconds": wait.mean_seconds.mean if wait else None,
        "wait_p50_seconds": wait.p50_seconds if wait else None,
        "wait_p95_seconds": wait.p95_seconds if wait else None,
        **{name: result.counts[name].mean for name in counts},
    }


def _precision(simulations: Sequence[Simulation]) -> str:
    goodputs = [r.fates["useful"] for s in simulations if s.is_random for r in s.results]
    if not goodputs:
        return "Nothing is random, so every run is the same."
    if any(goodput.margin is None or is_too_wide(goodput) for goodput in goodputs):
        return "These are estimates, from too few runs to say how good; raise --runs."
    widest = 100 * max(goodput.margin or 0 for goodput in goodputs)
    if not widest:
        return "The runs of each row gave one share, and say nothing of rarer events."
    return (
        f"These are estimates: no share's 95% interval reaches more than {widest:.2g} points "
        "from it. --format csv gives each."
    )
