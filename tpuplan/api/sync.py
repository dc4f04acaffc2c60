"""One turn of running a fleet unattended: refresh, allocate, apply."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tpuplan.api.apply import apply
from tpuplan.api.imports import merged
from tpuplan.api.sync_limits import Limits
from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.lock import fleet_locked
from tpuplan.files.paths import PathText
from tpuplan.files.plan.folder import PLAN, says_rehearsal
from tpuplan.files.plan.store import PlanStore
from tpuplan.files.requests.sources import read_sound_requests
from tpuplan.files.state.clusters import read_cluster
from tpuplan.files.state.store import StateStore
from tpuplan.files.state.turns import PAUSED, is_paused, record_turn
from tpuplan.files.writing.atomic import write_file
from tpuplan.live.choice import chosen_pods
from tpuplan.live.clock import read_clocks
from tpuplan.live.descent import objections
from tpuplan.live.unattended import check_restarts, live_blockers, plan_blockers
from tpuplan.model.fleet import Fleet
from tpuplan.model.fleet_changes import fleet_changes
from tpuplan.model.manager import Phase
from tpuplan.model.observation import Observation
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, refusal, refusing
from tpuplan.model.request import Request, check_names, from_same_files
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
    outlive_faults: bool = False,
    clock: Callable[[], float] | None = None,
    **orders: Any,
) -> Turn:
    """`orders` are keywords of `apply`, and `planned` is called before that begins.

    With `hourly`, `options.max_stops` is for any hour and not for this turn. `clock` gives
    seconds since 1970.

    Trouble is not raised: it is in the result's blockers. A fault in tpuplan itself is recorded
    as one, and then raised, unless `outlive_faults` is set.
    """
    with refusing("--now"):
        given = options and options.now is not None and seconds_of(options.now)
    read = (lambda: given) if given else clock
    clock = read or time.time
    asked = _TurnOptions(
        paths=requests,
        extra=extra,
        options=options or Options(),
        max_restarts=max_restarts,
        require_plan=require_plan,
        accept_edits=accept_edits,
        take_over=orders.get("take_over", False),
    )
    turn = _TurnInProgress(Path(fleet), folder, state, message or "sync", dry_run=dry_run)
    try:
        turn.check_not_paused()
        with fleet_locked(None if dry_run else turn.path), refusing():
            turn.refresh(orders.get("pods", ()), take_over=asked.take_over)
            limits = Limits(
                turn.store.path, turn.states, read_clocks(read and read()), is_hourly=hourly
            )
            allocation = turn.plan(asked, limits)
        planned(allocation)
        turn.apply(
            allocation,
            orders
            | {
                "force": asked.options.force,
                "unattended": True,
                "clock": None if limits.doubt else clock,
            },
        )
    except TpuplanError as error:
        turn.blockers += error.problems
    except OSError as error:
        file = error.filename and str(error.filename)
        turn.blockers.append(Problem("unreadable", str(error.strerror or error), file))
    except Exception as error:
        cause = f"a fault in tpuplan itself ({type(error).__name__}: {error})"
        mend = "please report it, with the output of a single turn with TPUPLAN_DEBUG=1"
        turn.blockers.append(Problem("internal", f"{cause}; {mend}"))
        if not outlive_faults:
            turn.finish(clock())
            raise
    return turn.finish(clock())


@dataclass(frozen=True, kw_only=True)
class _TurnOptions:
    """What a turn is to plan, and within which limits."""

    paths: Sequence[PathText]
    extra: Sequence[Request]
    options: Options
    max_restarts: int | None
    require_plan: bool
    accept_edits: bool
    take_over: bool


class _TurnInProgress:
    def __init__(
        self, path: Path, folder: PathText, state: PathText | None, message: str, *, dry_run: bool
    ) -> None:
        self.path, self.message, self.dry_run = path, message, dry_run
        self.blockers: list[Problem] = []
        self.store, self.states = (
            PlanStore(folder, warn=self.blockers.append),
            StateStore(folder, state),
        )
        self.fleet = self.on_file = Fleet(())
        self.new_text = ""
        self.allocation: Allocation | None = None
        self.applied, self.refreshed = Applied(), False
        self.notes: tuple[str, ...] = ()
        self.changes: tuple[str, ...] = ()
        self.chosen: list[str] = []  # the pods to apply, but for the two sets below
        self.unread: set[str] = set()
        self.held: set[str] = set()
        self.keeps_records = not dry_run

    def paused(self) -> Problem | None:
        message = "sync is paused, and writes nothing; remove this file to let it go on"
        is_held = is_paused(self.states.path)
        return Problem("paused", message, str(self.states.path / PAUSED)) if is_held else None

    def check_not_paused(self) -> None:
        if not self.dry_run and (problem := self.paused()):
            raise TpuplanError([problem])

    def refresh(self, pods: Sequence[str], *, take_over: bool) -> None:
        """In memory, until the turn is known to be sane."""
        editor = FleetEditor(self.path, must_exist=True)
        self.fleet = self.on_file = editor.fleet
        if (self.store.path / PLAN).exists():
            # A rehearsal of the real plan must not pass for a turn of the real fleet.
            self.keeps_records &= says_rehearsal(self.store.path) == self.fleet.rehearsal
        chosen = chosen_pods(self.fleet, pods, take_over=take_over)
        seen, unread = [], []
        for context in dict.fromkeys(p.cluster.context for p in self.fleet.pods if p.cluster):
            from tpuplan.live.cluster.reading import observe_cluster

            try:
                seen.append(observe_cluster(self.fleet, context))
            except TpuplanError as error:
                self.blockers += error.problems
                unread.append(context)
        self.chosen = [pod.name for pod in chosen]
        self.unread = {p.name for p in chosen if p.cluster and p.cluster.context in unread}
        if self.unread.issuperset(self.chosen):
            raise TpuplanError([])
        if seen:
            found = merged(editor, lambda _: Observation.joined(seen), self.path, "kubernetes")
            self.changes = tuple(fleet_changes(self.fleet, found.fleet))
            self.fleet, self.notes = found.fleet, found.notes
            self.new_text = found.text if found.changed else ""

    def plan(self, asked: _TurnOptions, limits: Limits) -> Allocation:
        options = asked.options

        def decide(previous: Plan | None) -> Allocation:
            if previous is None and (
                asked.require_plan or (self.states.has_records() and not options.fresh)
            ):
                message = (
                    "there is no plan here, and a first one would drop all that runs; restore it"
                )
                raise refusal("no-plan", message, self.store.path)
            limits.judge(self.fleet, self.on_file, previous)
            self.held = limits.brake.held
            if len(self.held) == len(self.fleet.pods):
                self._write_fleet()  # for the person who must judge the marks
                raise TpuplanError([])
            allocation = limits.allocate(self._requests(asked, previous), options)
            if asked.max_restarts is not None:
                check_restarts(allocation, asked.max_restarts, self._still_down())
            if allocation.changed:
                self._check_descent(allocation, take_over=asked.take_over)
            self._write_fleet()
            if self.keeps_records:
                limits.intend(allocation)
            return allocation

        how = {"fresh": options.fresh, "accept_edits": asked.accept_edits}
        try:
            if self.dry_run:
                self.allocation = decide(self.store.running(**how))
            else:
                self.allocation = self.store.update(decide, message=self.message, **how)
        except TpuplanError:
            self._settle(limits)
            raise
        self._settle(limits)
        return self.allocation

    def _check_descent(self, allocation: Allocation, *, take_over: bool) -> None:
        """An old checkout that planned on would hold a change that can never be applied."""
        pods = [p for p in self.fleet.pods if not (take_over and p.name in self.chosen)]
        if problems := list(objections(allocation, self.store.path, self.states, pods)):
            raise TpuplanError(problems)

    def _settle(self, limits: Limits) -> None:
        self.blockers += limits.blockers
        if self.keeps_records:
            limits.settle(self.allocation)

    def apply(self, allocation: Allocation, orders: dict[str, Any]) -> None:
        if self.dry_run and allocation.changed:
            self.applied = Applied(dry_run=True)  # only a plan that is written can be applied
            return
        orders = orders | {"dry_run": self.dry_run, "state": self.states.path, "halt": self.paused}
        if left := self.held | self.unread:
            orders["pods"] = [pod for pod in self.chosen if pod not in left]
            if not orders["pods"]:
                return
        # Its fleet has the held pods as the plan does, or the plan would fail its proof.
        self.applied = apply(allocation.fleet, self.store.path, message=self.message, **orders)
        self.blockers += live_blockers(self.applied, allocation)

    def finish(self, now: float) -> Turn:
        self.blockers += plan_blockers(self.allocation) if self.allocation else ()
        try:
            if self.keeps_records:
                self.states.make()
                record_turn(self.states.path, self._result(), now)
        except TpuplanError as error:
            self.blockers += error.problems
        return self._result()

    def _result(self) -> Turn:
        blockers = tuple(dict.fromkeys(self.blockers))
        changes = self.changes if self.refreshed else ()
        return Turn(self.allocation, self.applied, blockers, self.notes, self.refreshed, changes)

    def _write_fleet(self) -> None:
        self.check_not_paused()
        if self.new_text and not self.dry_run:
            write_file(self.path, self.new_text)
            self.new_text, self.refreshed = "", True

    def _still_down(self) -> set[str]:
        """The slices that were made again after a failure, and are still not active."""
        contexts = {pod.cluster.context for pod in self.fleet.pods if pod.cluster}
        records = (r for c in contexts for r in read_cluster(self.states.path, c).slices.values())
        return {r.slice for r in records if r.failures and r.phase != Phase.ACTIVE}

    def _requests(self, asked: _TurnOptions, previous: Plan | None) -> list[Request] | None:
        """Requests that are lost must not pass for a wish that nothing should run."""
        paths, extra = asked.paths, asked.extra
        found, problems = read_sound_requests(map(Path, paths), self.fleet, previous)
        self.blockers += problems
        try:
            if paths and not (found or problems):
                message = "this holds no request; to free every slice, use `allocate --prune`"
                raise refusal("nothing-to-check", message, paths[0])
            check_names([*found, *extra])
        except TpuplanError as error:
            self.blockers += error.problems
            return None
        return from_same_files(found, [*found, *extra]) or None
