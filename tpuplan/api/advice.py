"""Ways out of trouble, for a plan as it stands in its folder."""

from collections.abc import Sequence
from dataclasses import replace

from tpuplan.files.paths import PathText
from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.placement.advice.search import ways_out
from tpuplan.results.advice import NOBODY_STOPS, Advice, Means, WaysOut
from tpuplan.results.allocation import Allocation
from tpuplan.results.status import BestRepair, Status
from tpuplan.text.times import Moment, when
from tpuplan.text.words import listed


def commands_for(
    fleet: Fleet,
    folder: PathText | None,
    time: int,
    now: Moment | None,
    state: PathText | None = None,
) -> Commands:
    """They name the time only if the caller did."""
    plan, kept = (None if path is None else str(path) for path in (folder, state))
    return Commands(fleet.path, plan, None if now is None else when(time), kept)


def advised(status: Status, fleet: Fleet, plan: Plan, commands: Commands) -> Status:
    """While a slice is down, the best repair is one that was seen to bring it back."""
    ways, best = ways_out(fleet, plan, status.time, commands), status.best_repair
    if down := {s.name for s in status.slices if not (s.can_run or s.paused_for)}:
        mends = (
            BestRepair(way.parts, way.chips, f"as {listed(way.restores, 4)} could run again")
            for way in ways.advice
            if way.action is Means.MEND and not way.stops and not down.isdisjoint(way.restores)
        )
        best = max(mends, key=lambda repair: (repair.chips, -len(repair.parts)), default=None)
    return replace(status, ways_out=ways, commands=commands, best_repair=best)


def ways_out_for(fleet: Fleet, plan: Plan, time: int, commands: Commands, request: str) -> WaysOut:
    """What `status` advises for one request. If its work ran out first, a longer search."""
    names = [request, *(s.name for s in plan.slices if s.request.name == request)]
    shared = ways_out(fleet, plan, time, commands).about(*names)
    own = ways_out(fleet, plan, time, commands, request)
    actions = {way.action for way in shared.advice}
    if shared.untried or not shared.advice:
        return own
    return replace(
        own, advice=(*shared.advice, *(w for w in own.advice if w.action not in actions))
    )


def ways_out_after(allocation: Allocation, commands: Commands, first: Sequence[str]) -> WaysOut:
    """`first` are the commands that would write this plan, if it was only shown."""
    if allocation.only_finishes:
        return WaysOut()
    fleet = allocation.inventory or allocation.fleet
    ways = ways_out(fleet, allocation.plan, allocation.time, commands)
    if not first:
        return ways
    stops = [stop.name for stop in allocation.stops]
    change = "First make the change above" + f", which stops {listed(stops, 4)}" * bool(stops)

    def after_it(way: Advice) -> Advice:
        rest = way.summary.replace(NOBODY_STOPS, "Nobody else stops.")
        return replace(
            way,
            summary=f"{change}. Then {rest[0].lower()}{rest[1:]}",
            commands=(*first, *way.commands),
            stops=tuple(dict.fromkeys((*stops, *way.stops))),
        )

    return replace(ways, advice=tuple(map(after_it, ways.advice)))
