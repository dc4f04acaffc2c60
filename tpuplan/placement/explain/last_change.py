"""Which slices the plan's last change restarts or stops, and why."""

from collections.abc import Sequence

from tpuplan.model.fleet import Fleet
from tpuplan.model.history import EventKind
from tpuplan.model.holding import is_alive
from tpuplan.model.plan import Plan, SliceState
from tpuplan.results.history import Entry
from tpuplan.results.report import LastChange

_RESTARTS = (EventKind.REPAIRED, EventKind.MOVED, EventKind.REPLACED, EventKind.RESUMED)
_STOPS = (EventKind.EVICTED, EventKind.RELEASED, EventKind.PAUSED, EventKind.FINISHED)


def last_change(fleet: Fleet, plan: Plan, history: Sequence[Entry]) -> LastChange:
    entry = _entry_of(plan, history)
    return _recorded(fleet, plan, entry) if entry else LastChange(None)


def _entry_of(plan: Plan, history: Sequence[Entry]) -> Entry | None:
    """The line that led to this plan. Later ones may have applied it, or changed only terms."""
    for entry in reversed(history):
        if entry.data.get("from") != entry.data.get("to"):
            return entry if entry.data.get("to") == plan.digest else None
    return None


def _recorded(fleet: Fleet, plan: Plan, entry: Entry) -> LastChange:
    runs = {s.name: s for s in plan.slices if s.can_run}
    restarts, stops = [], []
    for event, data in zip(entry.events, entry.data["events"], strict=True):
        if not isinstance(before := data.get("before"), dict):  # it is new, or it only waited
            continue
        if event.event in _STOPS:
            stops.append(event)
        elif (placed := runs.get(event.slice)) and (pod := fleet.pod(placed.pod)):
            # One that its manager brought back by itself is running already.
            is_back = before.get("state") == SliceState.BROKEN and not is_alive(pod, placed)
            if event.event in _RESTARTS or is_back:
                restarts.append(event)
    return LastChange(entry, tuple(restarts), tuple(stops))
