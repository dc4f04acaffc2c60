"""Which slices the plan's last change restarts or stops, and why."""

from collections.abc import Sequence

from tpuplan.model.circuit import Changes
from tpuplan.model.fleet import Fleet, State
from tpuplan.model.history import Happening
from tpuplan.model.holding import is_alive
from tpuplan.model.plan import Plan, Slice, SliceState
from tpuplan.placement.explain.footprints import footprints
from tpuplan.results.history import Entry, LoggedEvent
from tpuplan.results.report import LastChange
from tpuplan.text.names import fold, natural
from tpuplan.text.words import listed

_RESTARTS = (Happening.REPAIRED, Happening.MOVED, Happening.REPLACED)
_STOPS = (Happening.EVICTED, Happening.RELEASED)


def last_change(
    fleet: Fleet, plan: Plan, changes: Changes | None, history: Sequence[Entry]
) -> LastChange:
    if entry := _entry_of(plan, history):
        return _recorded(fleet, plan, entry)
    if changes and changes.to == plan.digest:
        return _Inference(fleet, plan, changes).change()
    return LastChange(None)


def _entry_of(plan: Plan, history: Sequence[Entry]) -> Entry | None:
    """The line that led to this plan. Later ones may have applied it, or changed only terms."""
    for entry in reversed(history):
        if entry.data.get("from") != entry.data.get("to"):
            return entry if entry.data.get("to") == plan.digest else None
    return None


def _recorded(fleet: Fleet, plan: Plan, entry: Entry) -> LastChange:
    runs = {s.name: s for s in plan.slices if s.state is not SliceState.BROKEN}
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


class _Inference:
    """With no history, the circuits that went show where a slice was, and the fleet shows why."""

    def __init__(self, fleet: Fleet, plan: Plan, changes: Changes) -> None:
        self.fleet, self.plan, self.changes = fleet, plan, changes
        self.slices = {placed.name: placed for placed in plan.slices}
        self.waiting = {fold(entry.name): entry for entry in plan.waiting}
        self.tenants = {(s.pod, cube): s.name for s in plan.slices for cube in s.held}
        self.removed, self.added = footprints(fleet, changes)

    def change(self) -> LastChange:
        restarts, stops, stopped = [], [], set(self.changes.stopped)
        for name in sorted(stopped | self.added.keys(), key=natural):
            placed = self.slices.get(name)
            if placed is None:
                stops.append(self._stop(name))
            elif placed.state is not SliceState.BROKEN and (
                cause := self._why_moved(placed) if name in stopped else self._why_rewired(placed)
            ):
                event = "moved" if name in stopped else "rewired"
                restarts.append(LoggedEvent(name, event, cause, placed.request.owner))
        return LastChange(None, tuple(restarts), tuple(stops))

    def _stop(self, name: str) -> LoggedEvent:
        if entry := self.waiting.get(fold(name.partition("/")[0])):
            cause = listed(self._why_left(name), 3) or "it waits for room"
            return LoggedEvent(name, Happening.EVICTED, cause, entry.owner)
        cause = "; ".join(["it is no longer in the plan", *self._why_left(name)[:3]])
        return LoggedEvent(name, "freed", cause, None)

    def _why_moved(self, placed: Slice) -> str:
        left, reached = self.removed[placed.name].cubes, self.added[placed.name].cubes
        if reached and not left:  # only a slice that lacked cubes has no circuit to give up
            return "it was broken, and has all its cubes again"
        why = listed(self._why_left(placed.name), 3) or "the reason is not recorded"
        new = [cube for cube in placed.held if (placed.pod, cube) in reached - left]
        return f"{why}; now on {listed(new or placed.held, 4)}"

    def _why_rewired(self, placed: Slice) -> str | None:
        """It has the same cubes as before, or is new."""
        gained, lost = self.added[placed.name].switches, self.removed[placed.name].switches
        if placed.request.resilient and not lost:
            return None
        tables = self.plan.programs.get(placed.pod, {})
        wired = {s for s, table in tables.items() if any(c.slice == placed.name for c in table)}
        if wired <= gained:
            return "its circuits moved to other ports" if lost else None
        if placed.request.resilient:
            return None
        return f"it is not resilient, and has new circuits on {listed(sorted(gained), 4)}"

    def _why_left(self, name: str) -> list[str]:
        causes = []
        heirs: dict[str, str] = {}
        for pod_name, cube_name in sorted(self.removed[name].cubes):
            pod, heir = self.fleet.pod(pod_name), self.tenants.get((pod_name, cube_name))
            if heir == name or not pod or not (cube := pod.cube(cube_name)):
                continue
            causes += [f"{f.part} {f.address} failed" for f in pod.failures_of(cube_name)]
            if (state := pod.state_of(cube)) in (State.DRAINING, State.INSTALLING):
                causes.append(f"{pod_name}/{cube_name} is {state}")
            if heir:
                heirs.setdefault(heir, f"{heir} now has {pod_name}/{cube_name}")
        return [*causes, *heirs.values()]
