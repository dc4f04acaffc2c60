"""Whole runs: the days to finish and what they cost, by shape or by size."""

from collections.abc import Sequence

from rich.console import RenderableType

from tpuplan.results.ranking import Candidate, Ranking
from tpuplan.views.layout import Cell, table
from tpuplan.views.offers import marked_wiring

_AMOUNTS = {"energy_kwh": ("MWh", 1000), "co2e_kg": ("t CO2e", 1000), "cost": ("cost", 1)}


def runs_table(candidates: Sequence[Candidate], *, by_size: bool = False) -> RenderableType:
    runs = [(candidate, candidate.run) for candidate in candidates if candidate.run]
    amounts = {key: its for key, its in _AMOUNTS.items() if getattr(runs[0][1], key) is not None}
    rows: list[list[Cell]] = [
        [
            *[candidate.network.shape.chips] * by_size,
            f"{candidate.network.shape} {marked_wiring(candidate)}",
            *map(_number, (run.days, run.days_p90)),
            f"{_number(run.days_low)}-{_number(run.days_high)}",
            *(_number(getattr(run, key) / scale) for key, (_, scale) in amounts.items()),
        ]
        for candidate, run in runs
    ]
    headers = [*["chips"] * by_size, "slice", "days", "p90", "by the step's\nrange"]
    headers += [header for header, _ in amounts.values()]
    return table(headers, rows, right={*range(len(headers))} - {int(by_size)})


def leaders(rankings: Sequence[Ranking]) -> list[Candidate]:
    """For each size, the fastest slice on offer, or else the fastest."""
    runnable = ([c for c in ranking.candidates if c.step] for ranking in rankings)
    return [next((c for c in its if c.offer.on_offer), its[0]) for its in runnable if its]


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def tokens_title(tokens: float) -> str:
    size, letter = next((its for its in ((1e12, "T"), (1e9, "B")) if tokens >= its[0]), (1e6, "M"))
    return f"To finish {tokens / size:,.4g}{letter} tokens"
