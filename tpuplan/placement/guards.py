"""The limits that a caller puts on a plan. A plan past one is refused whole."""

from collections.abc import Iterator

from tpuplan.model import limits
from tpuplan.model.options import Options
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.placement.outcome import Placement
from tpuplan.text.names import fold
from tpuplan.text.words import counted, owned


def check_limits(placement: Placement, options: Options) -> None:
    checks = _size, _protected, _stops, _restarts, _unmet_requests
    if problems := [problem for check in checks for problem in check(placement, options)]:
        raise TpuplanError(problems)


def _size(placement: Placement, options: Options) -> Iterator[Problem]:
    if len(placement.slices) > limits.SLICES:
        message = f"the plan is over the limit of {limits.SLICES:,} slices; split the fleet"
        yield Problem("limit", message)


def _protected(placement: Placement, options: Options) -> Iterator[Problem]:
    for placed, flag in () if options.force else placement.consequences.flags:
        if fold(placed.request.name) in placement.protected:
            who = owned(placed.name, placed.request.owner)
            message = f"{who} is protected, and {flag} would stop it; pass --force to allow that"
            yield Problem("protected", message, slice=placed.name)


def _stops(placement: Placement, options: Options) -> Iterator[Problem]:
    stops, most = placement.consequences.stops, options.max_stops
    if most is None or len(stops) <= most:
        return
    for stop in stops:
        message = (
            f"{owned(stop.name, stop.owner)}, priority {stop.priority}, would stop: {stop.cause}"
        )
        yield Problem("too-many-stops", message, slice=stop.name)
    yield Problem(
        "too-many-stops",
        f"that is {counted(len(stops), 'stop')}, and --max-stops allows {most:,}; nothing was "
        "written. Raise the limit, or ask for less",
    )


def _restarts(placement: Placement, options: Options) -> Iterator[Problem]:
    owners = {placed.name: placed.request.owner for placed in placement.slices}
    owners |= {event.slice: event.owner for event in placement.consequences.events}
    stopped = {stop.name for stop in placement.consequences.stops}
    for restart in placement.consequences.restarts if options.no_restarts else ():
        who = owned(restart.name, owners[restart.name])
        verb = "stop" if restart.name in stopped else "restart"
        message = f"{who} would {verb} ({restart.cause}); drop --no-restarts to allow it"
        yield Problem("needs-restart", message, slice=restart.name)


def _unmet_requests(placement: Placement, options: Options) -> Iterator[Problem]:
    for note in placement.notes if options.strict else ():
        if note.code == "changed":
            yield Problem("changed-request", note.message, slice=note.slice)
