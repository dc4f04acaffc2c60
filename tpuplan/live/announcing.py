"""--on-ready: telling a launcher, at least once, of each slice whose job must be started."""

import threading
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from pathlib import Path

from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.files.state.starts import read_starts, save_starts, write_hosts
from tpuplan.integrations.launchers.hosts import in_rank_order
from tpuplan.live.hooks import Hooks
from tpuplan.model.address import find_pod
from tpuplan.model.fleet import Fleet
from tpuplan.model.history import EventKind
from tpuplan.model.plan import Slice, SliceState, by_request
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.results.applied import Applied

_INTERRUPTED = "interrupted: it was down, and is whole again"
_ONE_AT_A_TIME = threading.Lock()  # the runs of one `sync` share the file


class Announcer:
    """A start is recorded as owed before anything is changed, so that a kill loses none.

    Once a state has served the hook, runs without it record starts too, for the next run with it.
    """

    def __init__(self, folder: Path, fleet: Fleet, ancestry: Ancestry, hooks: Hooks) -> None:
        self.folder, self.fleet, self.ancestry, self.hooks = folder, fleet, ancestry, hooks
        self.slices = {placed.name: placed for placed in ancestry.plan.slices}
        self.is_on = read_starts(folder) is not None or bool(hooks.hook)
        self.has_begun = False  # the changes were agreed to

    def note_starts(self, before: Applied, *, is_latest: bool) -> None:
        """Only the latest plan says which slices are gone for good."""
        self.has_begun = True
        if not self.is_on:
            return
        with self._owed() as owed:
            for name in owed.keys() - self.slices.keys() if is_latest else ():
                del owed[name]
            # One that is paused may still run, if its stop was held up. It is then owed no start.
            broken = (s.name for s in self.slices.values() if s.state is SliceState.BROKEN)
            for name in (*broken, *(report.name for report in before.slices if report.starts)):
                owed[name] = self.ancestry.placed_by(name)
            self._note_interruptions(owed, before)

    def announce(self, after: Applied) -> list[Problem]:
        if not (self.is_on and self.has_begun):
            return []
        try:
            with self._owed() as owed:
                self._note_interruptions(owed, after)
            return self._run(owed, after) if self.hooks.hook else []
        except TpuplanError as error:
            return list(error.problems)

    def _note_interruptions(self, owed: dict[str, str], applied: Applied) -> None:
        for name in filter(self.slices.__contains__, applied.interrupted):
            owed.setdefault(name, _INTERRUPTED)

    def _run(self, owed: dict[str, str], after: Applied) -> list[Problem]:
        unready = {r.name for r in after.slices if not r.ready}
        unready |= {placed.name for placed in self.slices.values() if not placed.can_run}
        whole = {
            placed.name
            for members in by_request(self.slices.values()).values()
            if sum(s.name not in unready for s in members) >= members[0].request.least
            for placed in members
        }
        names = (r.name for r in after.slices if r.ready and r.name in owed and r.name in whole)
        keys = {self.slices[name]: (name, owed[name]) for name in names}
        runs = {
            s: self.hooks.run(key, s.name, s.pod, more=self._facts(s, key[1]))
            for s, key in keys.items()
        }
        wait(runs.values(), self.hooks.linger)  # one that is slower is looked at in a later turn
        ended = {placed: run.result() for placed, run in runs.items() if run.done()}
        with self._owed() as owed:
            for name, mark in (keys[placed] for placed, fault in ended.items() if not fault):
                if owed.get(name) == mark:
                    del owed[name]
        pods = {report.pod for report in after.slices}
        self.hooks.forget(pods, wanted=keys.values(), failed=[keys[placed] for placed in ended])
        message = "--on-ready failed for {} ({}), and the next run tries it again"
        return [
            Problem(
                "on-ready", message.format(placed.name, fault), pod=placed.pod, slice=placed.name
            )
            for placed, fault in ended.items()
            if fault
        ]

    def _facts(self, placed: Slice, cause: str) -> dict[str, str]:
        hosts = in_rank_order(placed, find_pod(self.fleet, placed.pod))
        if cause != _INTERRUPTED:
            events = self.ancestry.events_of(placed.name)
            last = next((e for e in reversed(events) if e.event != EventKind.DEGRADED), None)
            cause = f"{last.event}: {last.cause}" if last else "placed"
        path = write_hosts(self.folder, placed.name, hosts)
        return {"TPUPLAN_CAUSE": cause.replace("\0", " "), "TPUPLAN_HOSTS": str(path)}

    @contextmanager
    def _owed(self) -> Iterator[dict[str, str]]:
        with _ONE_AT_A_TIME:
            saved = read_starts(self.folder)
            yield (owed := dict(saved or {}))
            if owed != saved:
                save_starts(self.folder, owed)
