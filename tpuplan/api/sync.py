"""One turn of running a fleet unattended: refresh, allocate, apply."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from tpuplan.api.shared import Kept
from tpuplan.api.turn import TurnInProgress, TurnOptions, trouble_into
from tpuplan.files.paths import PathText
from tpuplan.live.leases import Lease
from tpuplan.model.options import Options
from tpuplan.model.problem import Problem, refusing
from tpuplan.model.request import Request
from tpuplan.results.allocation import Allocation
from tpuplan.results.applied import Applied
from tpuplan.results.turn import Turn
from tpuplan.text.times import seconds_of


def sync(
    fleet: PathText,
    requests: Sequence[PathText] = (),
    folder: PathText = "plan",
    *,
    options: Options | None = None,
    extra: Sequence[Request] = (),
    max_restarts: int | None = None,
    hourly: bool = False,
    require_plan: bool = False,
    accept_edits: bool = False,
    dry_run: bool = False,
    state: PathText | None = None,
    message: str = "",
    planned: Callable[[Allocation], None] = lambda _: None,
    clock: Callable[[], float] | None = None,
    **orders: Any,
) -> Turn:
    """`orders` are keywords of `apply`, and `planned` is called before that begins.

    With `hourly`, `options.max_stops` is for any hour and not for this turn. `clock` gives
    seconds since 1970.

    Trouble is not raised: it is in the result's blockers. A fault in tpuplan itself is recorded
    as one, and then raised.
    """
    with refusing("--now"):
        given = options and options.now is not None and seconds_of(options.now)
    asked = TurnOptions(
        fleet=Path(fleet),
        paths=requests,
        extra=extra,
        options=options or Options(),
        max_restarts=max_restarts,
        hourly=hourly,
        require_plan=require_plan,
        accept_edits=accept_edits,
        dry_run=dry_run,
        message=message or "sync",
        orders=orders,
    )
    with closing(Kept(folder, state)) as kept:
        turn = TurnInProgress(asked, kept, (lambda: given) if given else clock)
        applied, blockers = Applied(), list[Problem]()
        try:
            with trouble_into(blockers, outlives_faults=False):
                planned(allocation := turn.decide())
                for tell in turn.tellings():
                    tell()
                applied = Applied(dry_run=dry_run and allocation.changed)
                if pods := turn.pods_to_apply:
                    applied, found = turn.apply(pods, turn.proved(), Lease())
                    blockers += found
        except Exception:
            turn.recorded(turn.result(applied, blockers))
            raise
    return turn.recorded(replace(turn.result(applied, blockers), news=applied))
