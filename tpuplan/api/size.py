"""The fleet that a demand needs."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tpuplan.api import settings
from tpuplan.api.prices import PRICE_DEFAULTS, economics
from tpuplan.api.reliability import RELIABILITY_DEFAULTS, ReliabilityReader
from tpuplan.api.scenarios import queue_in
from tpuplan.api.settings import Given, SweepRow, as_flags, each, flag, usage
from tpuplan.api.traces import TRACE_DEFAULTS, TraceReader
from tpuplan.api.workers import worker_pool
from tpuplan.capacity.sizing.for_trace import ServiceLevel, size_for_trace
from tpuplan.capacity.sizing.proposal import proposed_fleet
from tpuplan.capacity.sizing.years import default_generation, size_for_requests
from tpuplan.files.fleet.proposal import write_proposal
from tpuplan.model.fleet import Fleet
from tpuplan.model.problem import Warn
from tpuplan.model.progress import Progress, silent
from tpuplan.model.reliability import DEFAULT_CONFIDENCE
from tpuplan.model.request import Request
from tpuplan.model.scenario import Queue
from tpuplan.results.sizing import Sizing

_FOR_A_TRACE: Given = {
    **TRACE_DEFAULTS,
    "max_wait": None,
    "percentile": "95",
    "runs": None,
    "queue": Queue.EASY.value,
}
_FOR_REQUESTS: Given = {"confidence": str(DEFAULT_CONFIDENCE), "growth": "1", "years": None}
DEFAULTS: Given = {
    **_FOR_A_TRACE,
    **_FOR_REQUESTS,
    **PRICE_DEFAULTS,
    **RELIABILITY_DEFAULTS,
    **dict.fromkeys(("generation", "dask")),
    "seed": 0,
}


def size(
    requests: Sequence[Request] | None = None,
    *,
    fleet: Fleet | None = None,
    warn: Warn | None = None,
    **keywords: Any,
) -> Sizing:
    """For some requests, or for the trace `jobs`. The keywords are the command's flags."""
    return size_rows(requests, fleet, [SweepRow({}, as_flags(DEFAULTS, keywords))], warn, silent)[0]


def size_rows(
    requests: Sequence[Request] | None,
    fleet: Fleet | None,
    rows: Sequence[SweepRow],
    warn: Warn | None,
    progress: Progress,
) -> list[Sizing]:
    for row in rows:
        _check_usage(row.given, has_requests=requests is not None)
    dask, faults = rows[0].given["dask"], ReliabilityReader(fleet, warn)
    if requests is None:
        waiting = iter(each(rows, partial(_sizing_for_trace, TraceReader(warn), faults, fleet)))
        with worker_pool(None, dask) as workers:
            found = each(rows, lambda _: next(waiting)(workers, progress))
    else:
        waiting = iter(each(rows, partial(_sizing, requests, faults, fleet)))
        if dask is None:
            found = each(rows, lambda _: next(waiting)(progress=progress))
        else:
            with worker_pool(None, dask) as workers:
                found = list(workers([partial(one, progress=silent) for one in waiting]))
    return found


def write_fleet(result: Sizing, path: Path, owned: Fleet | None) -> None:
    write_proposal(path, proposed_fleet(result, owned))


def _check_usage(given: Given, *, has_requests: bool) -> None:
    if has_requests == bool(given["jobs"]):
        raise usage("Give one kind of demand: a REQUESTS file, or --jobs.")
    for name, default in (_FOR_A_TRACE if has_requests else _FOR_REQUESTS).items():
        if given[name] != default:
            demand = "--jobs" if has_requests else "a REQUESTS file"
            raise usage(f"{flag(name)} goes with {demand}; drop it.")
    if given["jobs"] and given["max_wait"] is None:
        raise usage("--jobs needs --max-wait, such as 2h.")


def _sizing(
    requests: Sequence[Request], faults: ReliabilityReader, fleet: Fleet | None, given: Given
) -> Callable[..., Sizing]:
    generation = default_generation(given["generation"], fleet)
    named = {request.generation or generation for request in requests}
    generation = named.pop() if len(named) == 1 else generation  # of a price that names none
    growth = settings.number(given["growth"], "growth", 0.01)
    return partial(
        size_for_requests,
        requests,
        stated=given["generation"],
        reliability=faults.read(given),
        confidence=settings.share(given["confidence"], "confidence"),
        growth=growth,
        years=given["years"] or (1 if growth == 1 else 5),
        economics=economics(given, generation),
        fleet=fleet,
        seed=given["seed"],
    )


def _sizing_for_trace(
    reader: TraceReader, faults: ReliabilityReader, fleet: Fleet | None, given: Given
) -> Callable[..., Sizing]:
    generation = default_generation(given["generation"], fleet)
    wait, share = settings.duration(given, "max_wait") or 0, _percentile(given["percentile"])
    lives, prices = faults.read(given), economics(given, generation)
    service = ServiceLevel(
        reader.read(given), wait, share, lives, given["runs"], given["seed"], queue_in(given)
    )
    return partial(size_for_trace, service, generation, prices, fleet)


def _percentile(text: str) -> float:
    digits = text.strip().lower().removeprefix("p")
    value = settings.number(digits.removesuffix("%"), "percentile", 0.01, 100)
    return value if value < 1 and not digits.endswith("%") else round(value / 100, 12)
