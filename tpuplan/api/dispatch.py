"""The runs of a `sync` that repeats. Each is one `apply`, and none waits for another's pods."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from math import inf

from tpuplan.api.turn import TurnInProgress, trouble_into
from tpuplan.live.leases import Lease, Leases
from tpuplan.model.circuit import Changes
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Plan, by_pod
from tpuplan.model.problem import Problem, errors_in
from tpuplan.results.applied import Applied

RETRY_SECONDS = 30  # at the most, for what did not go through
# What a run says when a later one has taken its pods. The later one has the last word.
_CUT_SHORT = "not-active", "not-ready", "untuned", "stale-plan", "interrupted"
# What a history that has been trimmed could be to blame for.
_OF_THE_HISTORY = "old-checkout", "no-permit", "unknown-state", "foreign-circuit", "unknown-uid"


@dataclass(eq=False)
class _Run:
    lease: Lease
    thread: threading.Thread = field(init=False)
    applied: Applied = field(default_factory=Applied)
    blockers: list[Problem] = field(default_factory=list)
    has_ended: bool = False


@dataclass(eq=False)
class _Site:
    """One pod with its switches, or the pods of one cluster."""

    pods: tuple[str, ...]
    context: str | None
    wanted: object = None  # all that it was last given
    run: _Run | None = None  # that has it now
    is_settled: bool = False  # some run has ended since it was given that
    standing: Applied = field(default_factory=Applied)
    blockers: list[Problem] = field(default_factory=list)
    due_at: float = 0  # by the monotonic clock


class Dispatcher:
    """`ended` is called, in a run's own thread, when that has ended."""

    def __init__(self, every: float, ended: Callable[[], None]) -> None:
        self.every, self.ended, self.leases = every, ended, Leases()
        self._sites: dict[tuple[str, ...], _Site] = {}
        self._runs: list[_Run] = []
        self._latest: list[Plan] = []
        self.doubts_the_history = False

    @property
    def is_busy(self) -> bool:
        return bool(self._runs)

    @property
    def has_ended_runs(self) -> bool:
        return any(run.has_ended for run in self._runs)

    @property
    def is_under_way(self) -> bool:
        return not all(site.is_settled for site in self._sites.values())

    @property
    def due_at(self) -> float:
        return min((site.due_at for site in self._sites.values() if not site.run), default=inf)

    def bring_forward(self, names: Collection[str], *, the_troubled: bool, every: bool) -> None:
        """`names` are those of pods, and the contexts of clusters."""
        for site in self._sites.values():
            is_named = any(name in names for name in (site.context, *site.pods))
            if every or is_named or (the_troubled and errors_in(site.blockers)):
                site.due_at = 0

    def dispatch(self, turn: TurnInProgress) -> None:
        """A pod whose plan has changed is not read together with any that may be slow."""
        sites, changed = self._follow(turn), list[_Site]()
        batches: defaultdict[object, list[_Site]] = defaultdict(list)
        for site, wanted in sites.items():
            if is_changed := wanted != site.wanted:
                changed.append(site)
            elif site.run or site.due_at > time.monotonic():
                continue
            is_busy = not self.leases.busy.isdisjoint(site.pods)
            is_apart = site.context or is_busy or errors_in(site.blockers)
            batches[site if is_apart and is_changed else site.context or is_changed].append(site)
        proved = turn.proved() if batches else None
        for site in changed:
            site.wanted, site.is_settled = sites[site], False
        for batch in batches.values():
            assert proved is not None
            self._start(turn, batch, proved)
        self._latest = [turn.store.written] if turn.store.written else self._latest

    def give_up(self) -> None:
        """No plan holds, so no run goes on waiting, and all is read again once there is one."""
        self.leases.grant([pod for site in self._sites.values() for pod in site.pods])
        self._sites = {}

    def collect(self) -> tuple[Applied, list[Problem]]:
        """What the runs that have ended did, and their blockers that are about just that."""
        ended = [run for run in self._runs if run.has_ended]
        self._runs = [run for run in self._runs if run not in ended]
        for run in ended:
            for site in (site for site in self._sites.values() if site.pods[0] in run.lease.pods):
                self._settle(site, run)
        passing = (
            p
            for run in ended
            for p in run.blockers
            if p.code in ("slice-interrupted", "interrupted")
        )
        return Applied.joined([run.applied for run in ended]), list(passing)

    def standing(self) -> tuple[Applied, list[Problem]]:
        sites = self._sites.values()
        applied = Applied.joined([site.standing for site in sites]) if sites else Applied()
        return applied, [problem for site in sites for problem in site.blockers]

    def end(self, then: Callable[[], None]) -> None:
        for run in self._runs:
            run.lease.end()
        then()
        for run in self._runs:
            run.thread.join()

    def _follow(self, turn: TurnInProgress) -> dict[_Site, object]:
        """The sites of this turn, each with all that its plan asks of it."""
        assert turn.allocation is not None
        plan, groups = turn.allocation.plan, defaultdict[object, list[Pod]](list)
        for pod in filter(None, map(turn.allocation.fleet.pod, turn.pods_to_apply)):
            groups[pod.cluster or pod.name].append(pod)
        slices, before, self._sites = by_pod(plan.slices), self._sites, {}
        stored, found = turn.store.written or turn.allocation.previous, dict[_Site, object]()
        for pods in groups.values():
            names, cluster = tuple(pod.name for pod in pods), pods[0].cluster
            site = before.pop(names, _Site(names, cluster.context if cluster else None))
            self._sites[names] = site
            its = [placed for name in names for placed in slices[name]]
            # The start of a time limit is recorded against one very plan.
            is_starting = any(placed.left and placed.can_run for placed in its)
            form = [(cluster, pod.serves_workloads) for pod in pods] if cluster else pods
            seal = stored.seal if stored and is_starting else None
            found[site] = form, its, plan.programs.get(names[0]), seal
        if gone := {pod for site in before.values() for pod in site.pods}:
            self.leases.grant(gone)
        return found

    def _start(
        self, turn: TurnInProgress, sites: list[_Site], proved: tuple[Plan, Changes | None]
    ) -> None:
        pods = [pod for site in sites for pod in site.pods]
        run = _Run(self.leases.grant(pods))

        def work() -> None:
            with trouble_into(run.blockers, outlives_faults=True):
                run.applied, run.blockers = turn.apply(
                    pods, proved, run.lease, lambda: self._latest
                )
            if run.lease.is_ended and not run.applied.ok:
                run.blockers = [Problem("interrupted", "interrupted; running again is safe")]
            run.has_ended = True
            self.ended()

        for site in sites:
            site.run, site.due_at = run, inf
        run.thread = threading.Thread(target=work, daemon=True)
        run.thread.start()
        self._runs.append(run)

    def _settle(self, site: _Site, run: _Run) -> None:
        its = [
            p for p in run.blockers if p.pod in (None, *site.pods) and p.code != "slice-interrupted"
        ]
        if site.run is not run:
            if run.applied.changed or site.context:
                site.blockers = [problem for problem in its if problem.code not in _CUT_SHORT]
            return
        site.run, site.standing = None, run.applied.about(site.pods)
        if site.standing.matches or len(run.lease.pods) > len(site.pods):
            its = [problem for problem in its if problem.pod or problem.code != "not-ready"]
        is_cut_short = run.applied.has_more or any(p.code == "stale-plan" for p in its)
        site.blockers = [p for p in its if not (is_cut_short and p.code in _CUT_SHORT)]
        site.is_settled = not is_cut_short
        self.doubts_the_history |= any(problem.code in _OF_THE_HISTORY for problem in its)
        is_well = site.standing.matches or run.applied.dry_run
        pause = self.every if is_well else min(self.every, RETRY_SECONDS)
        site.due_at = 0 if is_cut_short else min(site.due_at, time.monotonic() + pause)
