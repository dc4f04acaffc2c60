"""Goodput as tables, JSON and CSV."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from rich.console import Group, RenderableType

from tpuplan.results.goodput import Chance, Goodput, GoodputRow, JobTime, Yield
from tpuplan.text.units import chance_text, duration_text, given_share_text, sampled_texts
from tpuplan.text.words import counted
from tpuplan.views.layout import Cell, bullets, more, page, section, table

MOST_REQUESTS = 12


def goodput_data(result: Goodput) -> dict[str, Any]:
    return {
        "pods": result.pods,
        "chips": result.chips,
        "confidence": result.confidence,
        "rows": [asdict(row) for row in result.rows],
        "requests": [
            {
                "host_availability": parts.host,
                "alone": list(map(asdict, alone)),
                "together": asdict(together),
            }
            for parts, alone, together in result.requests
        ],
        "deployment": [
            asdict(pod) | {"first": str(pod.first), "last": str(pod.last)}
            for pod in result.deployment
        ],
        "assumptions": list(result.assumptions),
    }


def goodput_records(result: Goodput) -> list[dict[str, Any]]:
    """The rows, each with the figures for all the requests and for all the deployment."""
    together = {
        parts.host: {"probability": c.probability, "spare_cubes": c.spare_cubes}
        | dict(zip(("low", "high"), c.interval or (), strict=False))
        for parts, _, c in result.requests
    }
    gained = sum(pod.chip_days_gained for pod in result.deployment) if result.deployment else None
    return [
        asdict(row) | {"requests": together.get(row.host_availability), "chip_days_gained": gained}
        for row in result.rows
    ]


def goodput_view(result: Goodput, *, everything: bool) -> Group:
    rows = result.rows
    strict = [
        (row, row.ocs_strict, row.static_strict)
        for row in rows
        if row.ocs_strict and row.static_strict
    ]
    title = f"Goodput of {counted(result.chips, 'chip')} in {counted(result.pods, 'pod')}"
    return page(
        section(title, _yields([(row, row.ocs, row.static) for row in rows])),
        section("For slices that are not resilient", _yields(strict)) if strict else None,
        section("What it would take, with OCS", _steps(rows)),
        section("One job's time, with OCS", _jobs(rows)) if result.costs else None,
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
            lines.append(["" if index else given_share_text(host), row.chips, *cells])
    return table(["hosts\nup", "slice\nchips", *headers], lines, right=range(1, 2 + len(headers)))


def _yields(rows: Sequence[tuple[GoodputRow, Yield, Yield]]) -> RenderableType:
    headers = [
        "goodput\nOCS",
        "goodput\nstatic",
        "expected\nOCS",
        "expected\nstatic",
        "slices\nOCS",
        "slices\nstatic",
    ]
    return _grouped(
        headers,
        [
            (
                row,
                [
                    *(
                        f"{s:.2%}"
                        for s in (ocs.goodput, static.goodput, ocs.expected, static.expected)
                    ),
                    ocs.slices,
                    static.slices,
                ],
            )
            for row, ocs, static in rows
        ],
    )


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
        "hosts up for\nstatic to match",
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
            duration_text(job.checkpoint_interval),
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
        "static\nuseful",
    ]
    return _grouped(
        headers, [(r, cells(r.ocs_job, r.static_job)) for r in rows if r.ocs_job and r.static_job]
    )


def _requests(result: Goodput, everything: bool) -> RenderableType:
    def cells(chance: Chance) -> list[Cell]:
        figure, interval = chance_text(chance.probability), "exact"
        if chance.interval:
            figure, *ends = sampled_texts(chance.probability, chance.interval)
            interval = " to ".join(ends)
        return [chance.name, figure, interval, _or_dash(chance.spare_cubes)]

    lines: list[list[Cell]] = []
    most = None if everything else MOST_REQUESTS
    for parts, alone, together in result.requests:
        lines.append([given_share_text(parts.host), *cells(together)])
        lines += [
            ["", *cells(chance)] for chance in sorted(alone, key=lambda c: c.probability)[:most]
        ]
    grid = table(
        ["hosts up", "request", "can run", "95% interval", "spare cubes"], lines, right=[2, 3, 4]
    )
    hidden = len(result.requests[0][1]) - MOST_REQUESTS
    return page(grid, more(hidden) if most and hidden > 0 else None)


def _deployment(result: Goodput) -> RenderableType:
    lines: list[list[Cell]] = [
        [d.pod, d.cubes, str(d.first), str(d.last), d.chip_days_gained] for d in result.deployment
    ]
    return table(["pod", "cubes", "first", "last", "chip-days gained"], lines, right=[1, 4])
