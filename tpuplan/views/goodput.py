"""Goodput as tables, JSON and CSV."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from rich.console import Group, RenderableType

from tpuplan.model.reliability_words import reliability_data
from tpuplan.results.goodput import Chance, Goodput, GoodputRow, JobTime, Shortfall, Yield
from tpuplan.text.units import chance_text, duration_text, given_share_text, sampled_texts
from tpuplan.text.words import counted
from tpuplan.views.layout import Cell, bullets, more, page, section, table

MOST_REQUESTS = 12
SHORTFALL = "short:\nhours\na year", "times\na year"
_SHARES = "goodput\nwith\nOCS", "fixed\nblocks", "mean\nplaceable\nwith OCS", "fixed\nblocks"


def goodput_data(result: Goodput) -> dict[str, Any]:
    return {
        "pods": result.pods,
        "chips": result.chips,
        "confidence": result.confidence,
        "rows": [asdict(row) for row in result.rows],
        "requests": list(map(asdict, result.requests)),
        "reliability": reliability_data(result.reliability),
        "deployment": [
            asdict(pod) | {"first": str(pod.first), "last": str(pod.last)}
            for pod in result.deployment
        ],
        "assumptions": list(result.assumptions),
    }


def goodput_records(result: Goodput) -> list[dict[str, Any]]:
    """The rows, each with the figures for all the requests and for all the deployment."""
    together = {
        its.host_availability: {"probability": c.probability, "spare_cubes": c.spare_cubes}
        | dict(zip(("low", "high"), c.interval or (), strict=False))
        | {
            "whole": c.whole and c.whole.probability,
            "static": its.static and its.static.probability,
        }
        for its in result.requests
        for c in [its.together]
    }
    gained = sum(pod.chip_days_gained for pod in result.deployment) if result.deployment else None
    return [
        asdict(row) | {"requests": together.get(row.host_availability), "chip_days_gained": gained}
        for row in result.rows
    ]


def goodput_view(result: Goodput, *, everything: bool, with_jobs: bool) -> Group:
    rows = result.rows
    title = f"Goodput of {counted(result.chips, 'chip')} in {counted(result.pods, 'pod')}"
    return page(
        section(title, _yields(rows)),
        section("What it would take, with OCS", _steps(rows)),
        section("One running job's time, with OCS", _jobs(rows)) if with_jobs else None,
        section("For slices that are not resilient", _strict(rows)) if rows[0].ocs_strict else None,
        section("The chance that requests can run", _requests(result, everything))
        if result.requests
        else None,
        section("Deployment", _deployment(result)) if result.deployment else None,
        section("Assumptions", bullets(result.assumptions)),
    )


def _grouped(
    headers: Sequence[str], rows: Sequence[tuple[GoodputRow, Sequence[Cell]]]
) -> RenderableType:
    lines: list[list[Cell]] = []
    for host, group in groupby(rows, lambda pair: pair[0].host_availability):
        for index, (row, cells) in enumerate(group):
            lines.append(["" if index else _hosts_up(host), row.chips, *cells])
    return table(["hosts\nup", "slice\nchips", *headers], lines, right=range(1, 2 + len(headers)))


def _shares(ocs: Yield, static: Yield) -> list[Cell]:
    return [f"{s:.2%}" for s in (ocs.goodput, static.goodput, ocs.expected, static.expected)]


def shortfall_cells(short: Shortfall | None) -> list[Cell]:
    def text(number: float | None) -> str:
        if number is None:
            return "-"
        return (
            "<0.01" if 0 < number < 0.01 else f"{number:,.0f}" if number >= 10 else f"{number:.2g}"
        )

    return [text(short.hours_per_year), text(short.times_per_year)] if short else ["-", "-"]


def _yields(rows: Sequence[GoodputRow]) -> RenderableType:
    headers = [*_SHARES, "slices\nwith\nOCS", *SHORTFALL]
    cells = ([*_shares(r.ocs, r.static), r.ocs.slices, *shortfall_cells(r.ocs_short)] for r in rows)
    return _grouped(headers, list(zip(rows, cells, strict=True)))


def _strict(rows: Sequence[GoodputRow]) -> RenderableType:
    lines = [
        (
            r,
            [
                *_shares(r.ocs_strict, r.static_strict),
                f"{job.interruptions_per_day:.2f}",
                f"{job.useful:.1%}",
            ],
        )
        for r in rows
        if r.ocs_strict and r.static_strict and (job := r.ocs_strict_job)
    ]
    return _grouped([*_SHARES, "stops\na day", "useful"], lines)


def _or_dash(count: int | None) -> Cell:
    return "-" if count is None else count


def _steps(rows: Sequence[GoodputRow]) -> RenderableType:
    def cells(row: GoodputRow) -> list[Cell]:
        match = row.static_needs_host_availability
        needs = "-" if match is None else f"{match:.4%}"
        return [
            chance_text(row.ocs.availability),
            _or_dash(row.spare_cubes),
            _or_dash(row.cubes_for_one_more),
            needs,
        ]

    headers = [
        "one slice\ncan run",
        "spare cubes\nfor one slice",
        "cubes to add\nfor one more",
        "hosts up for fixed\nblocks to match",
    ]
    return _grouped(headers, [(row, cells(row)) for row in rows])


def _jobs(rows: Sequence[GoodputRow]) -> RenderableType:
    def cells(job: JobTime, static: JobTime) -> list[Cell]:
        shares = (
            job.useful,
            job.lost_work,
            job.checkpoints,
            job.restarts,
            job.waiting,
            static.useful,
        )
        return [
            f"{job.interruptions_per_day:.2f}",
            duration_text(job.checkpoint_interval) if job.checkpoint_interval else "-",
            *(f"{share:.1%}" for share in shares),
        ]

    headers = [
        "stops\na day",
        "save\nevery",
        "useful",
        "lost\nwork",
        "saves",
        "re-\nstarts",
        "waits",
        "useful,\nfixed\nblocks",
    ]
    return _grouped(headers, [(r, cells(r.ocs_job, r.static_job)) for r in rows])


def _requests(result: Goodput, everything: bool) -> RenderableType:
    def cells(chance: Chance, name: str) -> list[Cell]:
        figure = chance_text(chance.probability)
        if chance.interval:
            figure = "{} ({} to {})".format(*sampled_texts(chance.probability, chance.interval))
        return ["", name, figure, _or_dash(chance.spare_cubes), *shortfall_cells(chance.short)]

    def both(chance: Chance) -> list[list[Cell]]:
        if not chance.whole:
            return [cells(chance, chance.name)]
        return [cells(chance.whole, chance.name), cells(chance, "  OCS, at `min_count`")]

    lines: list[list[Cell]] = []
    most = None if everything else MOST_REQUESTS
    for its in result.requests:
        first = len(lines)
        whole, *least = both(its.together)
        lines += [whole, *([cells(its.static, "  static, any box")] if its.static else []), *least]
        for chance in sorted(its.alone, key=lambda c: (c.whole or c).probability)[:most]:
            lines += both(chance)
        lines[first][0] = _hosts_up(its.host_availability)
    headers = ["hosts\nup", "request", "can run", "spare\ncubes", *SHORTFALL]
    hidden = len(result.requests[0].alone) - MOST_REQUESTS
    return page(
        table(headers, lines, right=range(2, 6)), more(hidden) if most and hidden > 0 else None
    )


def _hosts_up(share: float) -> str:
    return given_share_text(round(share, 5) if share < 0.9999 else share)


def _deployment(result: Goodput) -> RenderableType:
    lines: list[list[Cell]] = [
        [d.pod, d.cubes, str(d.first), str(d.last), d.chip_days_gained] for d in result.deployment
    ]
    return table(["pod", "cubes", "first", "last", "chip-days gained"], lines, right=[1, 4])
