"""--on-ready: telling a launcher, at least once, of each slice whose job must be started."""

from concurrent.futures import wait
from pathlib import Path

from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.files.state.starts import read_starts, save_starts, write_hosts
from tpuplan.integrations.launchers.hosts import in_rank_order
from tpuplan.live.hooks import Hooks
from tpuplan.model.address import find_pod
from tpuplan.model.fleet import Fleet
from tpuplan.model.history import EventKind
from tpuplan.model.plan import Slice
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.results.applied import Applied

_INTERRUPTED = "interrupted: it was down, and is whole again"


class Announcer:
    """A start is recorded as owed before anything is changed, so that a kill loses none.

    Once a state has served the hook, runs without it record starts too, for the next run with it.
    """

    def __init__(self, folder: Path, fleet: Fleet, ancestry: Ancestry, hooks: Hooks) -> None:
        self.folder, self.fleet, self.ancestry, self.hooks = folder, fleet, ancestry, hooks
        self.slices = {placed.name: placed for placed in ancestry.plan.slices}
        self._saved = read_starts(folder)
        self.is_on = bool(hooks.hook) or self._saved is not None
        self._owed = dict(self._saved or {})
        self.has_begun = False  # the changes were agreed to

    def note_starts(self, before: Applied) -> None:
        self.has_begun = True
        if not self.is_on:
            return
        self._owed = {name: its for name, its in self._owed.items() if name in self.slices}
        stopped = (placed.name for placed in self.slices.values() if not placed.can_run)
        starting = (report.name for report in before.slices if report.starts)
        for name in (*stopped, *starting):
            self._owed[name] = self.ancestry.placed_by(name)
        self._note_interruptions(before)
        self._save()

    def announce(self, after: Applied) -> list[Problem]:
        if not (self.is_on and self.has_begun):
            return []
        try:
            self._note_interruptions(after)
            self._save()
            return self._run(after) if self.hooks.hook else []
        except TpuplanError as error:
            return list(error.problems)

    def _note_interruptions(self, applied: Applied) -> None:
        for name in filter(self.slices.__contains__, applied.interrupted):
            self._owed.setdefault(name, _INTERRUPTED)

    def _run(self, after: Applied) -> list[Problem]:
        ready = [self.slices[r.name] for r in after.slices if r.ready and r.name in self._owed]
        keys = {placed: (placed.name, self._owed[placed.name]) for placed in ready}
        runs = {
            s: self.hooks.run(key, s.name, s.pod, more=self._facts(s)) for s, key in keys.items()
        }
        wait(runs.values(), self.hooks.linger)  # one that is slower is looked at in the next turn
        ended = {placed: run.result() for placed, run in runs.items() if run.done()}
        for placed in (placed for placed, fault in ended.items() if not fault):
            del self._owed[placed.name]
        self.hooks.forget(wanted=keys.values(), failed=[keys[placed] for placed in ended])
        self._save()
        message = "--on-ready failed for {} ({}), and the next run tries it again"
        faults = ((placed.name, fault) for placed, fault in ended.items() if fault)
        return [Problem("on-ready", message.format(*its), slice=its[0]) for its in faults]

    def _facts(self, placed: Slice) -> dict[str, str]:
        hosts = in_rank_order(placed, find_pod(self.fleet, placed.pod))
        cause = self._owed[placed.name]
        if cause != _INTERRUPTED:
            events = self.ancestry.events_of(placed.name)
            last = next((e for e in reversed(events) if e.event != EventKind.DEGRADED), None)
            cause = f"{last.event}: {last.cause}" if last else "placed"
        path = write_hosts(self.folder, placed.name, hosts)
        return {"TPUPLAN_CAUSE": cause.replace("\0", " "), "TPUPLAN_HOSTS": str(path)}

    def _save(self) -> None:
        if self._owed != self._saved:
            save_starts(self.folder, self._owed)
            self._saved = dict(self._owed)
