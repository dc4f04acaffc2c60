"""A new, proved plan in which the slices stand as they did after an earlier change."""

import shlex
from dataclasses import replace
from pathlib import Path

from tpuplan.api.allocate import proved
from tpuplan.files.paths import PathText
from tpuplan.files.plan.store import PlanStore
from tpuplan.files.state.store import StateStore
from tpuplan.files.state.turns import PAUSED, has_run, is_paused, pause, resume
from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import TpuplanError, Warn, refusing
from tpuplan.placement.rollback import roll_back
from tpuplan.results.allocation import Allocation
from tpuplan.results.note import Note
from tpuplan.text.times import Moment, seconds_of


def rollback(
    fleet: Fleet,
    folder: PathText,
    *,
    to: int | None = None,
    dry_run: bool = False,
    max_stops: int | None = None,
    force: bool = False,
    state: PathText | None = None,
    message: str = "",
    warn: Warn | None = None,
    now: Moment | None = None,
) -> Allocation:
    """Undo the last change, or all since change `to`, and write the result.

    `sync` is paused before the write, as its next turn would follow the requests again.
    """
    with refusing("--now"):
        time = seconds_of(now)
    store, options = (
        PlanStore(folder, warn=warn),
        Options(max_stops=max_stops, force=force, now=time),
    )
    states, has_paused = StateStore(folder, state), False
    may_be_synced = has_run(states.path) or any(pod.is_controlled for pod in fleet.pods)

    def decide(running: Plan | None) -> Allocation:
        nonlocal to, has_paused
        running = running or store.load()  # which says what is missing
        # If a turn that was under way writes first, the second try must go back just as far.
        to, changes = store.changes_since(to)
        sources = running.sources.with_earlier(change.sources for change in changes)
        found = proved(
            fleet, running, roll_back(fleet, running, changes, to, time), options, sources
        )
        will_be_refused = running.rehearsal != fleet.rehearsal
        if dry_run or will_be_refused or not (found.changed and may_be_synced):
            return found
        if not is_paused(states.path):
            states.make()
            pause(states.path, f"by a rollback to change {to}")
            has_paused = True
        return replace(found, notes=(_how_to_go_on(states.path), *found.notes))

    if dry_run:
        return decide(store.load())
    try:
        return store.update(decide, message=message or "rollback")
    except TpuplanError:
        if has_paused:
            resume(states.path)
        raise


def _how_to_go_on(state: Path) -> Note:
    message = (
        "`sync` is paused, or it would undo this. Run `tpuplan apply`, and undo the edit of the "
        f"requests or the fleet; then `rm {shlex.quote(str(state / PAUSED))}` lets it go on"
    )
    if not has_run(state):
        message += ". No `sync` has used this state yet: if yours has another, put PAUSED there"
    return Note("paused", message)
