"""The limits of a run that nobody watches."""

from collections.abc import Collection
from dataclasses import replace

from tpuplan.model.history import Happening
from tpuplan.model.options import Options
from tpuplan.model.plan import SliceState
from tpuplan.model.problem import Problem, TpuplanError, refusal
from tpuplan.model.request import Request
from tpuplan.results.allocation import Allocation
from tpuplan.text.words import listed

MAX_RESTARTS = 10
_REFUSED_STOPS = ("too-many-stops", "protected", "needs-restart", "changed-request")


def fallbacks(
    requests: list[Request] | None, options: Options
) -> list[tuple[list[Request] | None, Options]]:
    """What to ask for, less each time: all of it, then nothing that stops a slice, then repairs."""
    if requests is None:
        options = replace(options, prune=False, replace=(), fresh=False)
    gentle = Options(
        effort=options.effort,
        queue=True,
        salvage=options.salvage,
        no_restarts=options.no_restarts,
        max_stops=options.max_stops,
        drain=False,
    )
    return [(requests, options), (requests, gentle), *[(None, gentle)] * (requests is not None)]


def is_refused_stop(error: TpuplanError) -> bool:
    return all(problem.code in _REFUSED_STOPS for problem in error.problems)


def refused_stop(problem: Problem) -> Problem:
    mend = ". That waits for leave: raise --max-stops" * (problem.code == "too-many-stops")
    return replace(problem, message=problem.message + mend)


def check_restarts(allocation: Allocation, most: int, still_down: Collection[str]) -> None:
    """A slice that would be left broken counts too: it is the same alarm, with no spares.

    One that keeps failing is no news, and enough of those would block every later repair.
    """
    broken = (
        event.slice
        for event in allocation.events
        if event.event is Happening.BROKEN
        and not (event.before and event.before.state is SliceState.BROKEN)
    )
    every = dict.fromkeys((*(restart.name for restart in allocation.restarts), *broken))
    names = [name for name in every if name not in still_down]
    if len(names) > most:
        raise refusal(
            "too-many-restarts",
            f"this turn would restart or break {len(names):,} slices ({listed(names, 4)}), and "
            f"--max-restarts is {most:,}. That is more likely a fault in the monitoring, so "
            "nothing was changed; if it is real, raise the limit for one turn",
        )
