"""`sync --every`: a turn whenever a file, a cluster or the time calls for one."""

import gc
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Self

from tpuplan.api.dispatch import RETRY_SECONDS, Dispatcher
from tpuplan.api.shared import Kept
from tpuplan.api.turn import TurnInProgress, TurnOptions, trouble_into
from tpuplan.files.paths import PathText
from tpuplan.files.plan import brake_flag
from tpuplan.files.plan.folder import PLAN
from tpuplan.files.state.store import StateStore
from tpuplan.files.state.turns import PAUSED, last_success
from tpuplan.files.watching import FileWatch
from tpuplan.live.hooks import DEFAULT_HOOK_TIMEOUT, Hooks
from tpuplan.live.lineage import trim
from tpuplan.model.maintenance import NOTICE
from tpuplan.model.problem import errors_in
from tpuplan.results.turn import Turn

__all__ = ["Service", "TurnOptions"]

# Any other cause of a turn is the context of a cluster, or a pod whose hook has ended.
_FILES, _PERIOD = "/files", "/period"
_LINGER = 2.0  # a hook that takes longer goes on beside the turns
# A run that has just begun has the process to itself for the first of these. After the second, the
# log says what was planned, even if that is not yet applied.
_HEAD_START, _QUIET_SECONDS = 0.4, 1.0
_STUCK_SECONDS, _TURNS_BETWEEN_COLLECTIONS = 900, 25


class Service:
    def __init__(
        self, asked: TurnOptions, folder: PathText, state: PathText | None, every: float
    ) -> None:
        self.every, self._stack = every, ExitStack()
        self._bell, self._causes = threading.Condition(), {_PERIOD}
        self.kept = self._stack.enter_context(closing(Kept(folder, state, self._cluster_changed)))
        self.runs = Dispatcher(every, self._ring)
        limit = asked.orders.get("hook_timeout", DEFAULT_HOOK_TIMEOUT)
        hooks = {
            key: Hooks(asked.orders.get(key), limit, linger=min(every, _LINGER), ended=self._ring)
            for key in ("before_stop", "on_ready")
        }
        self.asked = replace(asked, hourly=True, orders=asked.orders | hooks)
        self._plan_file = self.kept.folder / PLAN
        flags = self.kept.state / PAUSED, brake_flag.release_path(self.kept.folder)
        paths = [asked.fleet, *map(Path, asked.paths), self._plan_file, *flags]
        self._files = FileWatch(paths, self.kept.state, lambda: self._ring(_FILES))
        self._stack.callback(self._files.close)
        self._hooks = self._stack.enter_context(ExitStack())
        for its in hooks.values():
            self._hooks.callback(its.close)
        self._turn = TurnInProgress(self.asked, self.kept, None)
        self._is_told, self._seconds, self._wake_at = True, 0.0, 0.0
        self._planning_since: float | None = None  # by the monotonic clock
        self.last_success = last_success(self.kept.state)

    def is_alive(self) -> bool:
        since = self._planning_since
        return since is None or time.monotonic() - since < _STUCK_SECONDS

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def turns(self) -> Iterator[Turn]:
        """One after each plan, and one whenever a run that had gone on beyond that has ended."""
        reports = count(1)
        while True:
            if self._causes or time.monotonic() >= min(self._wake_at, self.runs.due_at):
                self._plan()
                if self.runs.is_busy:
                    self._wait(lambda: self.runs.has_ended_runs, _HEAD_START)
                    self._wait(self._has_news, _QUIET_SECONDS - _HEAD_START)
            yield self._report()
            if not next(reports) % _TURNS_BETWEEN_COLLECTIONS:  # a busy service is never idle
                gc.collect()
            seconds = min(self._wake_at, self.runs.due_at) - time.monotonic()
            if self.runs.is_busy or self.runs.is_under_way:
                self._wait(self._has_news, seconds)
            else:
                self.idle(seconds)

    def idle(self, seconds: float) -> None:
        if not self._wait(self._has_news, min(seconds, _HEAD_START)):
            gc.collect()
            self._wait(self._has_news, seconds - _HEAD_START)

    def last_turn(self) -> Turn | None:
        """Lets the calls under way end. It gives what the runs did, if there were any."""
        was_busy = self.runs.is_busy
        self.runs.end(then=self._hooks.close)
        return self._report() if was_busy or not self._is_told else None

    def _plan(self) -> None:
        with self._bell:
            causes, self._causes = self._causes, set()
        self._planning_since, runs = time.monotonic(), self.runs
        self._files.accept()
        self._mind_the_history()
        runs.bring_forward(causes, the_troubled=_FILES in causes, every=_PERIOD in causes)
        self._turn = turn = TurnInProgress(self.asked, self.kept, None)
        self._is_told, is_dispatched = False, False
        with trouble_into(turn.blockers, outlives_faults=True):
            turn.decide()
            own = [turn.path] * turn.refreshed + [self._plan_file] * bool(turn.store.written)
            self._files.accept(own)
            runs.dispatch(turn)
            is_dispatched = True
            for tell in turn.tellings():
                threading.Thread(target=tell, daemon=True).start()
        if not is_dispatched:
            runs.give_up()
        self._seconds, self._planning_since = time.monotonic() - self._planning_since, None
        self._wake_at = time.monotonic() + self._longest_sleep(turn)

    def _mind_the_history(self) -> None:
        chain, turn = self.kept.chain, self._turn
        if self.runs.doubts_the_history and chain.is_trimmed:
            chain.forget()
        elif chain.is_worth_trimming and turn.allocation and not self.runs.doubts_the_history:
            with trouble_into([], outlives_faults=False):  # the turn meets a damaged state itself
                trim(chain, StateStore(None, self.kept.state), turn.allocation.plan)
        self.runs.doubts_the_history = False

    def _longest_sleep(self, turn: TurnInProgress) -> float:
        is_held_up = not turn.allocation or errors_in(turn.blockers)
        times = [turn.limits.next_allowance] if turn.limits else []
        times += [turn.demands.next_end] if turn.demands else []
        if allocation := turn.allocation:
            slices = (placed for placed in allocation.plan.slices if placed.request.limit)
            later = [s.ends or (s.can_run and allocation.time + (s.left or 0)) for s in slices]
            for step in allocation.maintenance.timeline:
                later += step.start - NOTICE * (step.kind == "window"), step.start, step.end
            times += (moment for moment in later if moment > allocation.time)
        seconds = (moment - time.time() for moment in times if moment is not None)
        least = 0 if turn.store.written else 1  # nothing goes round and round
        longest = min(self.every, RETRY_SECONDS) if is_held_up else self.every
        return min([longest, *(max(least, its) for its in seconds)])

    def _report(self) -> Turn:
        turn, (news, passing) = self._turn, self.runs.collect()
        applied, blockers = self.runs.standing()
        is_unwritten = turn.dry_run and turn.allocation is not None and turn.allocation.changed
        applied = replace(applied, changed=news.changed, dry_run=applied.dry_run or is_unwritten)
        found = replace(
            turn.result(applied, [*blockers, *passing]),
            is_under_way=self.runs.is_under_way,
            news=news,
            seconds=None if self._is_told else self._seconds,
        )
        self._is_told = True
        return turn.recorded(found)

    def _has_news(self) -> bool:
        return bool(self._causes) or self.runs.has_ended_runs

    def _wait(self, is_over: Callable[[], bool], seconds: float) -> bool:
        with self._bell:
            return self._bell.wait_for(is_over, min(max(0, seconds), threading.TIMEOUT_MAX))

    def _ring(self, *causes: str) -> None:
        with self._bell:
            self._causes.update(causes)
            self._bell.notify_all()

    def _cluster_changed(self, context: str) -> None:
        self.runs.leases.nudge()
        self._ring(context)
