"""Every job of every run, as a sheet that is made a piece at a time."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from math import inf

from tpuplan.results.simulation import JobLog, Simulation
from tpuplan.views.sheets import csv_rows

_COLUMNS = "job run wiring chips shape arrival_s duration_s start_s end_s restarts"
_ROWS_AT_ONCE = 10_000


def job_sheet(
    settings: Sequence[Mapping[str, str]], simulations: Sequence[Simulation]
) -> Iterator[str]:
    """In a sweep, the swept options follow as further columns."""
    yield csv_rows([*_COLUMNS.split(), *settings[0]], [])
    rows = (
        (*row, *values.values())
        for values, simulation in zip(settings, simulations, strict=True)
        for wiring, result in zip(("ocs", "static"), simulation.results, strict=False)
        for run, log in enumerate(result.logs, 1)
        for row in _rows(log, run, wiring)
    )
    while piece := list(islice(rows, _ROWS_AT_ONCE)):
        yield csv_rows([], piece).removeprefix("\n")


def _rows(log: JobLog, run: int, wiring: str) -> Iterator[tuple[object, ...]]:
    columns = log.arrivals, log.durations, log.starts, log.ends
    for at in sorted(range(len(log.rows)), key=log.rows.__getitem__):
        request, times = log.requests[at], (_seconds(column[at]) for column in columns)
        yield log.rows[at], run, wiring, request.chips, request.shape, *times, log.restarts[at]


def _seconds(time: float) -> str:
    return "" if time == inf else f"{time:.6f}".rstrip("0").removesuffix(".")
