"""A simulation's results as tables and JSON."""

from collections.abc import Sequence
from typing import Any

from rich.console import Group, RenderableType

from tpuplan.results.simulation import FATES, Estimate, PolicyResult, Simulation
from tpuplan.text.units import duration_text
from tpuplan.text.words import counted
from tpuplan.views.layout import Cell, bullets, page, section, table


def simulation_data(simulation: Simulation) -> dict[str, Any]:
    ocs, static, *variants = map(_result_data, simulation.results)
    return {
        "chips": simulation.chips,
        "days": simulation.days,
        "runs": simulation.runs,
        "seed": simulation.seed,
        "ocs": ocs,
        "static": static,
        "variants": variants,
        "assumptions": list(simulation.assumptions),
    }


def simulation_records(simulation: Simulation) -> list[dict[str, object]]:
    """A row for each figure of each policy."""
    records = []
    for result in simulation.results:
        waits = {f"wait_seconds_{wait.chips}_chips": wait.mean_seconds for wait in result.waits}
        for figure, value in (result.fates | result.counts | waits).items():
            low, high = _interval(value) or ("", "")
            records.append(
                {
                    "policy": result.name,
                    "figure": figure,
                    "mean": value.mean,
                    "low": low,
                    "high": high,
                }
            )
    return records


def _interval(value: Estimate) -> tuple[float, float] | None:
    return (
        None
        if value.margin is None
        else (max(0, value.mean - value.margin), value.mean + value.margin)
    )


def _estimates(values: dict[str, Estimate]) -> dict[str, Any]:
    return {
        name: {"mean": value.mean, "interval": _interval(value)} for name, value in values.items()
    }


def _result_data(result: PolicyResult) -> dict[str, Any]:
    policy = result.policy
    return {
        "name": result.name,
        "policy": {
            "backfill": policy.backfill,
            "preempt": policy.preempt,
            "spares": sum(policy.spares),
        },
        "mean_goodput": result.fates["useful"].mean,
        "interval": _interval(result.fates["useful"]),
        "chip_hours": _estimates(result.fates),
        "counts": _estimates(result.counts),
        "waits": [
            {
                "chips": w.chips,
                "jobs": w.jobs,
                "mean_seconds": w.mean_seconds.mean,
                "interval": _interval(w.mean_seconds),
                "longest_seconds": w.longest_seconds,
            }
            for w in result.waits
        ],
        "timeline": result.timeline,
    }


def simulation_view(simulation: Simulation) -> Group:
    results = simulation.results
    fates: list[list[Cell]] = [
        [
            "goodput" if fate == "useful" else fate.replace("_", " "),
            *(f"{r.fates[fate].mean:.2%}" for r in results),
        ]
        for fate in FATES
    ]
    margins = [r.fates["useful"].margin for r in results]
    fates.insert(1, ["  95% interval", *("-" if m is None else f"+-{m:.2%}" for m in margins)])
    counts: list[list[Cell]] = [
        [name.replace("_", " "), *(round(r.counts[name].mean) for r in results)]
        for name in results[0].counts
        if any(r.counts[name].mean for r in results)
    ]
    means = [
        {wait.chips: duration_text(wait.mean_seconds.mean) for wait in r.waits} for r in results
    ]
    waits: list[list[Cell]] = [
        [counted(chips, "chip"), *(mean.get(chips, "-") for mean in means)]
        for chips in sorted(set().union(*means))
    ]
    variants = ["Each column after static is OCS with that one change, on the same events."] * (
        len(results) > 2
    )
    return page(
        f"{counted(simulation.chips, 'chip')} over {simulation.days:g}d: "
        f"the mean of {counted(simulation.runs, 'run')}, seed {simulation.seed}",
        section("Where the chip-hours went", _columns(results, fates)),
        section("Events a run", _columns(results, counts)) if counts else None,
        section("Mean time in the queue, a job", _columns(results, waits)) if waits else None,
        section("Assumptions", bullets([*variants, *simulation.assumptions])),
    )


def _columns(results: Sequence[PolicyResult], rows: list[list[Cell]]) -> RenderableType:
    return table([" " * 16, *(result.name for result in results)], rows, right=range(1, 6))
