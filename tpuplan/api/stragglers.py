"""Advice on slow workers."""

from pathlib import Path

from tpuplan.api import settings
from tpuplan.api.settings import Given, usage
from tpuplan.capacity.stragglers.advice import advise
from tpuplan.files.traces.task_times import read_times
from tpuplan.results.stragglers import StragglerAdvice


def stragglers(workers: int, times: Path | None, given: Given) -> StragglerAdvice:
    if given["column"] and not times:
        raise usage("--column names a column of --times; give that too.")
    if times and (given["straggler_share"] or given["slowdown"] or given["jitter"]):
        raise usage("--times replaces --straggler-share, --slowdown and --jitter.")
    model = (
        settings.share(given["straggler_share"] or "2%", "straggler_share"),
        settings.number(given["slowdown"] or "4", "slowdown", 1),
        _jitter(given["jitter"] or "0.05"),
    )
    return advise(
        workers,
        read_times(times, settings.headings(given["column"])) if times else model,
        speculate_at=settings.share(given["speculate_at"], "speculate_at"),
        sides=given["group_side"],
        most_extra=settings.share(given["max_extra"], "max_extra"),
        trials=given["trials"],
        seed=given["seed"],
    )


def _jitter(text: str) -> float:
    return settings.share(text, "jitter") if "%" in text else settings.number(text, "jitter", 0, 1)
