"""One cluster as a target of the reconciler."""

import time
import uuid
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from tpuplan.files.state.clusters import read_cluster, save_cluster
from tpuplan.files.state.store import StateStore
from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke.cluster import Cluster
from tpuplan.integrations.gke.connection import Refused
from tpuplan.integrations.gke.slices import our_marks, slice_resource
from tpuplan.live.cluster.cuts import cut_for, held_up
from tpuplan.live.cluster.reading import Clusters, unreadable
from tpuplan.live.cluster.records import claim_the_last_apply, note_terms, objection_to
from tpuplan.live.cluster.report import cluster_report, unmet
from tpuplan.live.cluster.survey import ClusterSurvey, wanted_digest
from tpuplan.live.cluster.task import Action, SliceTask
from tpuplan.live.gate import Cut, Gate
from tpuplan.live.lineage import advance, follows, note_twin
from tpuplan.live.session import FIRST_PAUSE, TRIES, Session
from tpuplan.live.workloads.tending import Tending
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.manager import Phase
from tpuplan.model.permit import Permit
from tpuplan.model.problem import Problem
from tpuplan.model.progress import Progress
from tpuplan.results.applied import Applied, PodOutcome

_LONGEST_PAUSE = 1.0
_PASSIVE = Action.WAIT, Action.BLOCKED
_GONE_OR_THERE = 404, 409  # somebody was quicker, and the next read shows what they did


class ClusterTarget:
    def __init__(
        self,
        session: Session,
        states: StateStore,
        gate: Gate,
        fleet: Fleet,
        pods: Sequence[Pod],
        objection: Callable[[], Problem | None],
        patience: float,
        clusters: Clusters,
    ) -> None:
        assert pods[0].cluster is not None
        self.session, self.folder, self.gate, self.objection = session, states.path, gate, objection
        self.plan = plan = gate.ancestry.plan
        self.pods, self.context = list(pods), pods[0].cluster.context
        self.problems: list[Problem] = []
        self.is_halted = self._is_written = self.is_readable = self._has_tried = False
        self._distrusted = False
        self._cluster: Cluster | None = None
        try:
            self._cluster = clusters.get(self.context)
        except CallFailed as error:
            self.problems.append(unreadable(self.context, error))
        state = read_cluster(
            self.folder, self.context, self._cluster.server if self._cluster else ""
        )
        self.survey = ClusterSurvey(
            fleet,
            plan,
            pods,
            state,
            patience,
            trusts=gate.take_over,
            replans=session.lease.is_shared,
        )
        self._follows, self._had = follows(gate.ancestry, state.lineage), self._recorded()
        self._permits: dict[str, Permit] = {}  # as the gate last answered, by Slice
        self._held: dict[str, Problem] = {}
        self._stopped: list[Permit] = []
        self._conflicts = Counter[str]()
        self._agreed: dict[str, SliceTask] = {}
        self._refused: dict[str, str] = {}  # by the cluster, with its reasons
        self._done: set[tuple[str, Action]] = set()
        connect, limit = partial(clusters.get, self.context), gate.hooks.timeout
        self._jobs = Tending(connect, self.survey, gate.ancestry, limit, self._save)

    @property
    def is_written(self) -> bool:
        return self._is_written or self._jobs.is_written

    def read(self) -> None:
        if not self._cluster:
            return
        try:
            self.session.retrying(self._read)
            self.session.retrying(self._check_that_it_may_create)
            self._jobs.look(self._unrefused())
        except CallFailed as error:
            self.problems.append(unreadable(self.context, error))
        else:
            self._agreed, self.is_readable = {need.name: need for need in self._needs()}, True

    def refusals(self) -> list[Problem]:
        """A Slice that is merely in doubt holds up only its own cubes."""
        if self.gate.take_over:
            return list(filter(None, map(self.gate.objection, self.cuts())))
        survey = self.survey
        problem = objection_to(self.gate.ancestry, survey.state, survey.planned, self.pods[0])
        self._distrusted = problem is not None
        return [problem] if problem else []

    def cuts(self) -> list[Cut]:
        return list(map(self._cut, self._deletions())) if self.is_readable else []

    def has_work(self) -> bool:
        return any(n.action not in _PASSIVE for n in self._agreed.values()) or self._jobs.has_starts

    def change(self, progress: Progress) -> None:
        deadline, pause = time.monotonic() + self.session.timeout, FIRST_PAUSE
        trouble, is_fresh, self._has_tried = None, not self.has_work(), True
        is_next = self._follows or self.gate.take_over
        (advance if is_next else note_twin)(self.gate.ancestry, self.survey.state.lineage)
        lease, home = self.session.lease, self.pods[0].name
        while (self._agreed or self._jobs.has_starts) and not self.session.stop.is_set():
            try:
                if not is_fresh:
                    self._read()
                    self._jobs.look(self._unrefused(), is_first=False)
                is_fresh, trouble = False, None
                if self._step() and not lease.is_lost(home):
                    pause = FIRST_PAUSE
                    continue
            except CallFailed as error:
                trouble = error
            needs = self._needs()
            progress(max(0, 1 - len(needs) / max(1, len(self._agreed))))
            is_waiting = self._jobs.waits_for_labels or any(map(self._is_under_way, needs))
            is_over = trouble.is_final if trouble else not is_waiting
            if lease.is_shared:
                is_over |= self._is_time_to_hand_over(needs)
                # Pods that are ending have a limit of their own, and hold up nothing.
                deadline = time.monotonic() + self.session.timeout if self._jobs.waits else deadline
            if is_over or self.is_halted or time.monotonic() >= deadline:
                break
            if lease.pause(home, pause, until_news=not trouble):
                break
            pause = min(2 * pause, _LONGEST_PAUSE)
        if trouble:
            self.problems.append(unreadable(self.context, trouble))
            self.is_halted = True
        if is_next:
            note_terms(self.survey, self.gate.ancestry)
        differing = {need.pod.name for need in self._needs()}
        for pod in self.pods:
            digest = "differs" if pod.name in differing else wanted_digest(pod, self.plan)
            self.survey.state.settled[pod.name] = digest
        self._save()

    def report(self) -> Applied:
        if not self.is_readable:
            return Applied()
        needs, written = self._needs(), {name for name, _ in self._done} - self._refused.keys()
        report = cluster_report(self.survey, list(self._agreed.values()), needs, written)
        problems = unmet(self.survey, needs, has_tried=self._has_tried)
        if self._distrusted:
            why = "this plan is refused for its cluster"
            slices = tuple(replace(its, ready=False, reason=why) for its in report.slices)
            report = replace(report, slices=slices)
        return replace(
            report,
            resources=(*report.resources, *self._jobs.reports()),
            problems=(*problems, *self._jobs.problems),
            is_pending=report.is_pending and self._has_tried,
            permits=tuple(self._stopped),
            has_more=self._has_tried and self._is_time_to_hand_over(needs),
            outcomes=tuple(map(PodOutcome, self._changed_pods(written))),
        )

    def _changed_pods(self, written: set[str]) -> list[str]:
        """Those too whose Slices were only found, unless the history already says so."""
        ancestry, pods = self.gate.ancestry, {self._agreed[name].pod.name for name in written}
        for pod, _ in self._recorded() ^ self._had if self._has_tried else ():
            last = ancestry.last_apply(pod)
            pods |= set() if last and last.link.id == ancestry.head.id else {pod}
        return [pod.name for pod in self.pods if pod.name in pods]

    def _recorded(self) -> set[tuple[str, str]]:
        return {(its.pod, its.uid) for its in self.survey.state.slices.values() if its.uid}

    def _read(self) -> None:
        assert self._cluster is not None
        reports = self._cluster.slices()
        if not self.is_readable:
            claim_the_last_apply(self.survey, self.gate.ancestry, reports)
        self.survey.see(reports, time.time())

    def _needs(self) -> list[SliceTask]:
        needs = held_up(self.survey, self._unrefused(), self._held | self._jobs.kept)
        waits = self._jobs.waits
        return [
            replace(n, reason=waits[n.name]) if n.name in waits and n.deletes else n for n in needs
        ]

    def _deletions(self) -> list[SliceTask]:
        return [n for n in self._unrefused() if n.deletes and n.name not in self._jobs.kept]

    def _unrefused(self) -> list[SliceTask]:
        return self.survey.without(self.survey.needs(), self._refused, "refused")

    def _ask_the_gate(self) -> None:
        """Anew after every read, as a Slice may have become active since the last."""
        answers = {need.name: self.gate.permit(self._cut(need)) for need in self._deletions()}
        self._permits = {name: its for name, its in answers.items() if isinstance(its, Permit)}
        self._held = {name: its for name, its in answers.items() if isinstance(its, Problem)}

    def _cut(self, need: SliceTask) -> Cut:
        return cut_for(self.survey, need, follows=self._follows)

    def _check_that_it_may_create(self) -> None:
        """A Slice that is deleted and cannot be made again is a job stopped for nothing."""
        assert self._cluster is not None
        needs = self.survey.needs()
        for need in needs if any(need.deletes for need in needs) else ():
            try:
                if need.creates:
                    resource = slice_resource(*self.survey.planned[need.name])
                    self._cluster.create(resource, dry_run=True)
            except Refused as error:
                if not error.is_final:
                    raise
                if error.status != 409:  # the name is taken, which is the last thing checked
                    self._refused[need.name] = f"the cluster would not make its Slice; {error}"

    def _step(self) -> bool:
        """Make each write that was agreed to, and that the last read still calls for."""
        self._ask_the_gate()
        ready = [(need, action) for need in self._needs() if (action := self._next(need))]
        if (ready or self._jobs.has_starts) and (objection := self.objection()):
            self.problems.append(objection)
            self.is_halted = True
            return False
        has_written = False
        for need, action in ready:
            if not self.session.stop.is_set() and self._is_clear_of_pods(need, action):
                self._write(need, action)
                has_written = True
        self._save()
        return self._jobs.start() or has_written

    def _is_clear_of_pods(self, need: SliceTask, action: Action) -> bool:
        if action is Action.DELETE:
            return self._jobs.has_emptied(need, self._permits[need.name])
        if action is Action.CREATE:
            permit = self.gate.permit(Cut(need.slice, need.pod.name, frozenset([""])))
            assert isinstance(permit, Permit)  # nothing runs on a Slice that is not there
            self._jobs.clear_leftovers(need, permit)
        return True

    def _is_time_to_hand_over(self, needs: Sequence[SliceTask]) -> bool:
        """To a run that follows at once: for a new need, or so that what is ready is told now."""
        awaited = {
            n for n, need in self._agreed.items() if need.creates or need.action is Action.WAIT
        }
        has_ready = bool(awaited.difference(need.name for need in needs))
        is_told_late = (
            has_ready and not self._jobs.has_starts and any(map(self._is_under_way, needs))
        )
        return any(map(self._is_news, needs)) or (is_told_late and self.session.lease.is_shared)

    def _is_news(self, need: SliceTask) -> bool:
        agreed = self._agreed.get(need.name)
        is_met = (need.name, Action.CREATE) in self._done and need.deletes
        is_new = not agreed or agreed.action in _PASSIVE or is_met
        return need.code == "stale-plan" or (need.action not in _PASSIVE and is_new)

    def _next(self, need: SliceTask) -> Action | None:
        agreed, report = self._agreed.get(need.name), need.report
        if not agreed:
            return None
        if need.deletes and report and agreed.deletes and agreed.report:
            action = Action.DELETE if report.uid == agreed.report.uid else None
        elif need.creates and agreed.creates:
            action = None if report or self.survey.in_the_way(need.name) else Action.CREATE
        else:
            action = Action.LABEL if need.action is agreed.action is Action.LABEL else None
        return None if (need.name, action) in self._done else action

    def _is_under_way(self, need: SliceTask) -> bool:
        """Whether waiting may yet meet it."""
        if need.action is not Action.CREATE:
            return need.action is Action.WAIT or (need.deletes and need.name in self._jobs.waits)
        if need.name not in self._agreed or (need.name, Action.CREATE) in self._done:
            return False
        others = [*self.survey.in_the_way(need.name), *filter(None, [need.report])]
        return bool(others) and all(
            report.phase is Phase.LEAVING or report.name in self._jobs.waits for report in others
        )

    def _write(self, need: SliceTask, action: Action) -> None:
        assert self._cluster is not None
        was_written, self._is_written = self._is_written, True
        try:
            if action is Action.CREATE:
                record = self.survey.record_for(need.name)
                record.intent = record.intent or uuid.uuid4().hex
                note_terms(self.survey, self.gate.ancestry, [need.name])
                self._save()
                self._cluster.create(slice_resource(*self.survey.planned[need.name], record.intent))
            elif need.report and action is Action.DELETE:
                self._save()  # the plan that it is deleted for must outlast a crash
                self._cluster.delete(need.report, self._permits[need.name])
                self._stopped += [self._permits[need.name]] * need.stops
                record = self.survey.state.slices[need.name]
                if need.is_failure:
                    record.failures, record.last_failure = record.failures + 1, self.survey.now
            elif need.report:
                self._cluster.mark(need.report, our_marks(*self.survey.planned[need.name]))
        except CallFailed as error:
            self._is_written = was_written or not error.is_harmless
            if not (isinstance(error, Refused) and error.is_final):
                raise
            if error.status not in _GONE_OR_THERE:
                self._refused[need.name] = f"the cluster refused to {action} its Slice; {error}"
            elif action is Action.DELETE and self._conflicts[need.name] < TRIES:
                self._conflicts[need.name] += 1  # it has changed since it was read: read again
                return
        self._done.add((need.name, action))

    def _save(self) -> None:
        save_cluster(self.folder, self.survey.state)
