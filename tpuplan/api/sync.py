"""One turn of running a fleet unattended: refresh, allocate, apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tpuplan.api.allocate import allocate
from tpuplan.api.apply import apply
from tpuplan.api.imports import merged
from tpuplan.api.load import load_requests
from tpuplan.files.fleet.editor import FleetEditor
from tpuplan.files.fleet.lock import fleet_locked
from tpuplan.files.paths import PathText
from tpuplan.files.plan.store import PlanStore
from tpuplan.files.state.clusters import read_cluster
from tpuplan.files.state.store import StateStore
from tpuplan.files.state.turns import PAUSED, is_paused, record_turn
from tpuplan.files.writing.atomic import write_file
from tpuplan.live.choice import chosen_pods
from tpuplan.live.unattended import (
    MAX_RESTARTS,
    check_restarts,
    fallbacks,
    is_refused_stop,
    refused_stop,
)
from tpuplan.model.fleet import Fleet
from tpuplan.model.fleet_changes import fleet_changes
from tpuplan.model.manager import Phase
from tpuplan.model.observation import Observation
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, refusal, refusing
from tpuplan.model.request import Request, check_names
from tpuplan.results.allocation import Allocation
from tpuplan.results.applied import Applied
from tpuplan.results.turn import Turn

__all__ = ["MAX_RESTARTS", "sync"]


def sync(
    fleet: PathText,
    requests: Sequence[PathText] = (),
    folder: PathText = "plan",
    *,
    options: Options | None = None,
    extra: Sequence[Request] = (),
    max_restarts: int = MAX_RESTARTS,
    require_plan: bool = False,
    accept_edits: bool = False,
    dry_run: bool = False,
    state: PathText | None = None,
    message: str = "",
    planned: Callable[[Allocation], None] = lambda _: None,
    outlive_faults: bool = False,
    **orders: Any,
) -> Turn:
    """`orders` are keywords of `apply`, and `planned` is called before that begins.

    Trouble is not raised: it is in the result's blockers. A fault in tpuplan itself is recorded
    as one, and then raised, unless `outlive_faults` is set.
    """
    options = options or Options()
    wishes = _Wishes(
        paths=requests,
        extra=extra,
        options=replace(options, queue=True, max_stops=options.max_stops or 0),
        max_restarts=max_restarts,
        require_plan=require_plan,
        accept_edits=accept_edits,
    )
    turn = _Turn(Path(fleet), folder, state, message or "sync", dry_run=dry_run)
    try:
        turn.check_not_paused()
        with fleet_locked(None if dry_run else turn.path), refusing():
            turn.refresh(orders.get("pods", ()), take_over=orders.get("take_over", False))
            allocation = turn.plan(wishes)
        planned(allocation)
        turn.apply(orders)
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
            turn.finish()
            raise
    return turn.finish()


@dataclass(frozen=True, kw_only=True)
class _Wishes:
    """What a turn is to plan, and within which limits."""

    paths: Sequence[PathText]
    extra: Sequence[Request]
    options: Options
    max_restarts: int
    require_plan: bool
    accept_edits: bool


class _Turn:
    def __init__(
        self, path: Path, folder: PathText, state: PathText | None, message: str, *, dry_run: bool
    ) -> None:
        self.path, self.message, self.dry_run = path, message, dry_run
        self.blockers: list[Problem] = []
        self.store, self.states = (
            PlanStore(folder, warn=self.blockers.append),
            StateStore(folder, state),
        )
        self.fleet, self.new_text = Fleet(()), ""
        self.allocation: Allocation | None = None
        self.applied, self.refreshed = Applied(), False
        self.notes: tuple[str, ...] = ()
        self.changes: tuple[str, ...] = ()
        self.reachable: list[str] = []  # the pods to apply, if some cannot be read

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
        self.fleet = editor.fleet
        chosen = chosen_pods(self.fleet, pods, take_over=take_over)
        seen, unread = [], []
        for context in dict.fromkeys(p.cluster.context for p in self.fleet.pods if p.cluster):
            from tpuplan.live.cluster.reading import observe_cluster

            try:
                seen.append(observe_cluster(self.fleet, context))
            except TpuplanError as error:
                self.blockers += error.problems
                unread.append(context)
        if all(pod.cluster and pod.cluster.context in unread for pod in chosen):
            raise TpuplanError([])
        if seen:
            found = merged(editor, lambda _: Observation.joined(seen), self.path, "kubernetes")
            self.changes = tuple(fleet_changes(self.fleet, found.fleet))
            self.fleet, self.notes = found.fleet, found.notes
            self.new_text = found.text if found.changed else ""
        if unread:
            self.reachable = [
                p.name for p in chosen if not (p.cluster and p.cluster.context in unread)
            ]

    def plan(self, wishes: _Wishes) -> Allocation:
        options = wishes.options

        def decide(previous: Plan | None) -> Allocation:
            if previous is None and (
                wishes.require_plan or (self.states.has_records() and not options.fresh)
            ):
                message = (
                    "there is no plan here, and a first one would drop all that runs; restore it"
                )
                raise refusal("no-plan", message, self.store.path)
            allocation = self._allocate(self._requests(wishes, previous), previous, options)
            check_restarts(allocation, wishes.max_restarts, self._still_down())
            self.check_not_paused()
            if self.new_text and not self.dry_run:
                write_file(self.path, self.new_text)
                self.new_text, self.refreshed = "", True
            return allocation

        how = {"fresh": options.fresh, "accept_edits": wishes.accept_edits}
        if self.dry_run:
            self.allocation = decide(self.store.running(**how))
        else:
            self.allocation = self.store.update(decide, message=self.message, **how)
        return self.allocation

    def apply(self, orders: dict[str, Any]) -> None:
        if self.dry_run and self.allocation and self.allocation.changed:
            self.applied = Applied(dry_run=True)  # only a plan that is written can be applied
            return
        orders = orders | {"dry_run": self.dry_run, "state": self.states.path, "halt": self.paused}
        orders |= {"pods": self.reachable} if self.reachable else {}
        self.applied = apply(self.fleet, self.store.path, message=self.message, **orders)
        # What an interrupt left unfinished is no fault of a switch or a Slice, and must not alarm.
        interrupts = [p for p in self.applied.problems if p.code == "interrupted"]
        self.blockers += interrupts or self.applied.problems

    def finish(self) -> Turn:
        notes = self.allocation.notes if self.allocation else ()
        self.blockers += [
            Problem(code, note.message, severity="warning", slice=note.slice)
            for note in notes
            if (code := {"broken": "broken-slice", "at-risk": "at-risk"}.get(note.code))
        ]
        waiting = [entry.name for entry in self.allocation.plan.waiting] if self.allocation else []
        try:
            if not self.dry_run:
                self.states.make()
                record_turn(self.states.path, list(dict.fromkeys(self.blockers)), waiting)
        except TpuplanError as error:
            self.blockers += error.problems
        blockers = tuple(dict.fromkeys(self.blockers))
        changes = self.changes if self.refreshed else ()
        return Turn(self.allocation, self.applied, blockers, self.notes, self.refreshed, changes)

    def _still_down(self) -> set[str]:
        """The slices that were made again after a failure, and are still not active."""
        contexts = {pod.cluster.context for pod in self.fleet.pods if pod.cluster}
        records = (r for c in contexts for r in read_cluster(self.states.path, c).slices.values())
        return {r.slice for r in records if r.failures and r.phase != Phase.ACTIVE}

    def _requests(self, wishes: _Wishes, previous: Plan | None) -> list[Request] | None:
        """Requests that are lost must not pass for a wish that nothing should run."""
        paths, extra = wishes.paths, wishes.extra
        try:
            found = load_requests(paths, self.fleet, previous=previous) if paths else []
            if paths and not found:
                message = "this holds no request; to free every slice, use `allocate --prune`"
                raise refusal("nothing-to-check", message, paths[0])
            check_names([*found, *extra])
        except TpuplanError as error:
            self.blockers += error.problems
            return None
        return [*found, *extra] or None

    def _allocate(
        self, requests: list[Request] | None, previous: Plan | None, options: Options
    ) -> Allocation:
        *earlier, last = fallbacks(requests, options)
        for asked, allowed in earlier:
            try:
                return allocate(self.fleet, asked, previous=previous, options=allowed)
            except TpuplanError as error:
                if not is_refused_stop(error):
                    raise
                self.blockers += [refused_stop(p) for p in error.problems if p.slice]
        return allocate(self.fleet, last[0], previous=previous, options=last[1])
