"""The steps of one turn of `sync`: refresh, plan, apply and record."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tpuplan.api.apply import apply
from tpuplan.api.imports import merged
from tpuplan.api.shared import Kept, SharedRun
from tpuplan.api.sync_limits import Limits
from tpuplan.api.verify import proved_folder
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
from tpuplan.live.in_use import as_applied
from tpuplan.live.leases import Lease
from tpuplan.live.unattended import check_restarts, live_blockers, plan_blockers
from tpuplan.model.circuit import Changes
from tpuplan.model.fleet import Fleet
from tpuplan.model.fleet_changes import fleet_changes
from tpuplan.model.manager import Phase
from tpuplan.model.observation import Observation
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, TpuplanError, refusal, refusing
from tpuplan.model.request import Request, check_names, from_same_files
from tpuplan.placement.request_edits import served_workloads
from tpuplan.placement.snapshot import NO_PLAN
from tpuplan.results.allocation import Allocation
from tpuplan.results.applied import Applied
from tpuplan.results.turn import Turn
from tpuplan.text.names import fold

if TYPE_CHECKING:
    from tpuplan.live.workloads.claims import ClusterDemands


@dataclass(frozen=True, kw_only=True)
class TurnOptions:
    """What a turn is to plan, and within which limits."""

    fleet: Path
    paths: Sequence[PathText] = ()
    extra: Sequence[Request] = ()
    options: Options
    max_restarts: int | None = None
    hourly: bool = False
    require_plan: bool = False
    accept_edits: bool = False
    dry_run: bool = False
    message: str = "sync"
    orders: dict[str, Any]  # the other keywords of `apply`

    @property
    def take_over(self) -> bool:
        return bool(self.orders.get("take_over"))


@contextmanager
def trouble_into(blockers: list[Problem], *, outlives_faults: bool) -> Iterator[None]:
    try:
        yield
    except TpuplanError as error:
        blockers += error.problems
    except OSError as error:
        file = error.filename and str(error.filename)
        blockers.append(Problem("unreadable", str(error.strerror or error), file))
    except Exception as error:
        cause = f"a fault in tpuplan itself ({type(error).__name__}: {error})"
        mend = "please report it, with the output of a single turn with TPUPLAN_DEBUG=1"
        blockers.append(Problem("internal", f"{cause}; {mend}"))
        if not outlives_faults:
            raise


class TurnInProgress:
    """`clock` gives seconds since 1970. With none, the machine's own clocks are read."""

    def __init__(self, asked: TurnOptions, kept: Kept, clock: Callable[[], float] | None) -> None:
        self.asked, self.kept, self.clock = asked, kept, clock
        self.path, self.message, self.dry_run = asked.fleet, asked.message, asked.dry_run
        self.blockers: list[Problem] = []
        self.store = PlanStore(kept.folder, warn=self.blockers.append)
        self.states = StateStore(kept.folder, kept.state)
        self.limits: Limits | None = None
        self.demands: ClusterDemands | None = None
        self.fleet = self.on_file = Fleet(())
        self.new_text = ""
        self.allocation: Allocation | None = None
        self.refreshed = False
        self.notes: tuple[str, ...] = ()
        self.changes: tuple[str, ...] = ()
        self.chosen: list[str] = []  # the pods to apply, but for the two sets below
        self.unread: set[str] = set()
        self.held: set[str] = set()
        self.keeps_records = not self.dry_run

    def paused(self) -> Problem | None:
        message = "sync is paused, and writes nothing; remove this file to let it go on"
        is_held = is_paused(self.states.path)
        return Problem("paused", message, str(self.states.path / PAUSED)) if is_held else None

    def check_not_paused(self) -> None:
        if not self.dry_run and (problem := self.paused()):
            raise TpuplanError([problem])

    def decide(self) -> Allocation:
        self.check_not_paused()
        with fleet_locked(None if self.dry_run else self.path), refusing():
            self._refresh()
            clocks = read_clocks(self.clock and self.clock())
            self.limits = Limits(self.store.path, self.states, clocks, is_hourly=self.asked.hourly)
            return self._plan(self.asked, self.limits)

    def _refresh(self) -> None:
        """In memory, until the turn is known to be sane."""
        editor = FleetEditor(self.path, must_exist=True)
        self.fleet = self.on_file = editor.fleet
        if (self.store.path / PLAN).exists():
            # A rehearsal of the real plan must not pass for a turn of the real fleet.
            self.keeps_records &= says_rehearsal(self.store.path) == self.fleet.rehearsal
        chosen = chosen_pods(
            self.fleet, self.asked.orders.get("pods", ()), take_over=self.asked.take_over
        )
        seen, unread = [], []
        contexts = dict.fromkeys(pod.cluster.context for pod in self.fleet.pods if pod.cluster)
        self.kept.close(but=frozenset(contexts))
        for context in contexts:
            from tpuplan.live.cluster.reading import observe_cluster

            try:
                seen.append(observe_cluster(self.fleet, context, self.kept.clusters))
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

    def _plan(self, asked: TurnOptions, limits: Limits) -> Allocation:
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
            requests = self._requests(asked, previous)
            allocation = limits.allocate(requests, self._with_workloads(limits, previous, requests))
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

    def _with_workloads(
        self, limits: Limits, previous: Plan | None, requests: list[Request] | None
    ) -> Options:
        if not any(pod.serves_workloads for pod in self.fleet.pods):
            limits.endings = {}
            return self.asked.options
        from tpuplan.live.workloads.claims import ClusterDemands

        self.demands = found = ClusterDemands(
            self.kept.clusters,
            self.fleet,
            self.unread,
            previous or NO_PLAN,
            [request.name for request in requests or ()],
            limits.endings,
            None if limits.doubt else limits.now,
        )
        limits.endings = found.endings
        self.blockers += found.problems
        return replace(self.asked.options, workloads=found.claims)

    def _check_descent(self, allocation: Allocation, *, take_over: bool) -> None:
        """An old checkout that planned on would hold a change that can never be applied."""
        pods = [p for p in self.fleet.pods if not (take_over and p.name in self.chosen)]
        if problems := list(objections(allocation, self.kept.chain, self.states, pods)):
            raise TpuplanError(problems)

    def _settle(self, limits: Limits) -> None:
        self.blockers += limits.blockers
        if self.keeps_records:
            limits.settle(self.allocation)

    @property
    def pods_to_apply(self) -> list[str]:
        """In a dry run, only a plan that is written can be applied."""
        if not self.allocation or (self.dry_run and self.allocation.changed):
            return []
        return [pod for pod in self.chosen if pod not in self.held | self.unread]

    def proved(self) -> tuple[Plan, Changes | None]:
        """A plan that this turn has written was proved just before."""
        assert self.allocation is not None
        if self.store.written:
            return self.store.written, None
        # Its fleet has the held pods as the plan does, or the plan would fail its proof.
        return proved_folder(self.store.path, self.allocation.fleet, needs_changes=False)

    def apply(
        self,
        pods: Sequence[str],
        proved: tuple[Plan, Changes | None],
        lease: Lease,
        later: Callable[[], list[Plan]] = list,
    ) -> tuple[Applied, list[Problem]]:
        """It gives the blockers too."""
        assert self.allocation is not None and self.limits is not None
        kept, orders = self.kept, self.asked.orders
        is_all = not orders.get("pods") and len(pods) == len(self.chosen)
        orders = {"force": self.asked.options.force, **orders, "pods": () if is_all else pods}
        lease.wait_for_others()
        applied = apply(
            self.allocation.fleet,
            self.store.path,
            **orders,
            dry_run=self.dry_run,
            state=self.states.path,
            message=self.message,
            halt=self.paused,
            unattended=True,
            clock=None if self.limits.doubt else self.now,
            shared=SharedRun(proved, kept.chain, kept.locked, lambda: kept.clusters, lease, later),
        )
        return applied, live_blockers(applied, self.allocation)

    def tellings(self) -> list[Callable[[], None]]:
        """The calls that put this turn's Events on the workloads."""
        if self.dry_run or not (self.demands and self.allocation and self.limits):
            return []
        return list(self.demands.tellings(self.kept.teller, self.allocation, self.limits.kept))

    def now(self) -> float:
        return (self.clock or time.time)()

    def result(self, applied: Applied, blockers: Sequence[Problem]) -> Turn:
        if allocation := self.allocation:
            with suppress(TpuplanError):  # a damaged state is a blocker already
                terms = allocation.fleet, allocation.plan, StateStore(None, self.states.path)
                outlook = as_applied(allocation.maintenance, *terms, allocation.time)
                notes = tuple(dict.fromkeys((*allocation.notes, *outlook.notes)))
                allocation = replace(allocation, maintenance=outlook, notes=notes)
        of_plan = plan_blockers(allocation) if allocation else ()
        every = tuple(dict.fromkeys((*self.blockers, *blockers, *of_plan)))
        changes = self.changes if self.refreshed else ()
        return Turn(allocation, applied, every, self.notes, self.refreshed, changes)

    def recorded(self, turn: Turn) -> Turn:
        try:
            if self.keeps_records:
                self.states.make()
                record_turn(self.states.path, turn, self.now())
        except TpuplanError as error:
            return replace(turn, blockers=(*turn.blockers, *error.problems))
        return turn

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

    def _requests(self, asked: TurnOptions, previous: Plan | None) -> list[Request] | None:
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
        taken = served_workloads(self.fleet, previous or NO_PLAN)
        for request in (r for r in (*found, *extra) if fold(r.name) in taken):
            message = f"a workload has the name {request.name}; rename the request"
            self.blockers.append(Problem("duplicate-name", message, request.source or None))
        return (
            from_same_files(found, (r for r in (*found, *extra) if fold(r.name) not in taken))
            or None
        )
