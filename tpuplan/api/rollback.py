"""A new, proved plan in which the slices stand as they did after an earlier change."""

from tpuplan.api.allocate import proved
from tpuplan.files.paths import PathText
from tpuplan.files.plan.store import PlanStore
from tpuplan.files.state.store import StateStore
from tpuplan.files.state.turns import is_paused
from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Warn
from tpuplan.placement.rollback import roll_back
from tpuplan.results.allocation import Allocation


def rollback(
    fleet: Fleet,
    folder: PathText,
    *,
    to: int | None = None,
    dry_run: bool = False,
    max_stops: int | None = None,
    force: bool = False,
    message: str = "",
    warn: Warn | None = None,
) -> Allocation:
    """Undo the last change, or all since change `to`, and write the result."""
    store, options = PlanStore(folder, warn=warn), Options(max_stops=max_stops, force=force)

    def decide(running: Plan | None) -> Allocation:
        running = running or store.load()  # which says what is missing
        serial, changes = store.changes_since(to)
        return proved(fleet, running, roll_back(fleet, running, changes, serial), options)

    return decide(store.load()) if dry_run else store.update(decide, message=message or "rollback")


def sync_may_undo(fleet: Fleet, folder: PathText) -> bool:
    """Its state may be elsewhere, so any fleet that it could drive counts."""
    state = StateStore(folder).path
    return any(pod.is_controlled for pod in fleet.pods) and not is_paused(state)
