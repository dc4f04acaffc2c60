"""One cluster as a target of the reconciler."""

import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from tpuplan.files.state.clusters import read_cluster, save_cluster
from tpuplan.files.state.store import StateStore
from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.gke.cluster import Cluster, Refused
from tpuplan.integrations.gke.slices import our_marks, slice_resource
from tpuplan.live.cluster.need import Action, Need
from tpuplan.live.cluster.reading import unreadable
from tpuplan.live.cluster.report import cluster_report, unmet
from tpuplan.live.cluster.survey import ClusterSurvey, wanted_digest
from tpuplan.live.session import FIRST_PAUSE, TRIES, Session
from tpuplan.model.applied import Lineage
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.manager import Phase
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem
from tpuplan.model.progress import Progress
from tpuplan.results.applied import Applied

_LONGEST_PAUSE = 1.0
_GONE_OR_THERE = 404, 409  # somebody was quicker, and the next read shows what they did


class ClusterTarget:
    def __init__(
        self,
        session: Session,
        states: StateStore,
        fleet: Fleet,
        plan: Plan,
        pods: Sequence[Pod],
        objection: Callable[[], Problem | None],
        *,
        patience: float,
        take_over: bool,
    ) -> None:
        assert pods[0].cluster is not None
        self.session, self.folder, self.plan, self.objection = session, states.path, plan, objection
        self.pods, self.context = list(pods), pods[0].cluster.context
        self.problems: list[Problem] = []
        self.is_halted = self.is_written = self._is_read = self._has_tried = False
        self._cluster: Cluster | None = None
        try:
            self._cluster = Cluster(self.context)
        except CallFailed as error:
            self.problems.append(unreadable(self.context, error))
        state = read_cluster(
            self.folder, self.context, self._cluster.server if self._cluster else ""
        )
        self.survey = ClusterSurvey(fleet, plan, pods, state, patience, trusts=take_over)
        self._agreed: dict[str, Need] = {}
        self._refused: dict[str, str] = {}  # by the cluster, with its reasons
        self._done: set[tuple[str, Action]] = set()

    @property
    def lineage(self) -> Lineage:
        return self.survey.state.lineage

    def close(self) -> None:
        if self._cluster:
            self._cluster.close()

    def read(self) -> bool:
        for attempt in range(TRIES if self._cluster else 0):
            try:
                self._read()
                self._check_that_it_may_create()
            except CallFailed as error:
                is_last = error.is_final or attempt == TRIES - 1
                if is_last or self.session.stop.wait(FIRST_PAUSE * 4**attempt):
                    self.problems.append(unreadable(self.context, error))
                    break
            else:
                self._agreed, self._is_read = {need.name: need for need in self._needs()}, True
                break
        return self._is_read

    def refusals(self) -> Iterable[Problem]:
        return ()  # a Slice that is in doubt holds up only its own cubes

    def stopping(self) -> list[tuple[str, str]]:
        return [(need.slice, need.pod.name) for need in self._agreed.values() if need.stops]

    def has_work(self) -> bool:
        return any(n.action not in (Action.WAIT, Action.BLOCKED) for n in self._agreed.values())

    def change(self, progress: Progress) -> None:
        deadline, pause = time.monotonic() + self.session.timeout, FIRST_PAUSE
        trouble, is_fresh, self._has_tried = None, not self.has_work(), True
        while self._agreed and not self.session.stop.is_set():
            try:
                if not is_fresh:
                    self._read()
                is_fresh, trouble = False, None
                if self._step():
                    continue
            except CallFailed as error:
                trouble = error
            needs = self._needs()
            progress(max(0, 1 - len(needs) / len(self._agreed)))
            is_over = trouble.is_final if trouble else not any(map(self._is_under_way, needs))
            if is_over or self.is_halted or time.monotonic() >= deadline:
                break
            self.session.stop.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        if trouble:
            self.problems.append(unreadable(self.context, trouble))
            self.is_halted = True
        differing = {need.pod.name for need in self._needs()}
        for pod in self.pods:
            digest = "differs" if pod.name in differing else wanted_digest(pod, self.plan)
            self.survey.state.settled[pod.name] = digest
        self._save()

    def report(self) -> Applied:
        if not self._is_read:
            return Applied()
        needs, written = self._needs(), {name for name, _ in self._done} - self._refused.keys()
        report = cluster_report(self.survey, list(self._agreed.values()), needs, written)
        problems = unmet(self.survey, needs, has_tried=self._has_tried)
        return replace(
            report, problems=tuple(problems), is_pending=report.is_pending and self._has_tried
        )

    def _read(self) -> None:
        assert self._cluster is not None
        self.survey.see(self._cluster.slices(), time.time())

    def _needs(self) -> list[Need]:
        return self.survey.without(self.survey.needs(), self._refused, "refused")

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
        ready = [(need, action) for need in self._needs() if (action := self._next(need))]
        if ready and (objection := self.objection()):
            self.problems.append(objection)
            self.is_halted = True
            return False
        for need, action in ready:
            if self.session.stop.is_set():
                break
            self._write(need, action)
        self._save()
        return bool(ready)

    def _next(self, need: Need) -> Action | None:
        agreed, report = self._agreed.get(need.name), need.report
        if not agreed:
            return None
        if need.deletes and report and agreed.deletes and agreed.report:
            is_same = report.uid == agreed.report.uid and (agreed.stops or not need.stops)
            action = Action.DELETE if is_same else None
        elif need.creates and agreed.creates:
            action = None if report or self.survey.in_the_way(need.name) else Action.CREATE
        else:
            action = Action.LABEL if need.action is agreed.action is Action.LABEL else None
        return None if (need.name, action) in self._done else action

    def _is_under_way(self, need: Need) -> bool:
        """Whether waiting may yet meet it."""
        if need.action is not Action.CREATE:
            return need.action is Action.WAIT
        if need.name not in self._agreed or (need.name, Action.CREATE) in self._done:
            return False
        others = [*self.survey.in_the_way(need.name), *filter(None, [need.report])]
        return bool(others) and all(report.phase is Phase.LEAVING for report in others)

    def _write(self, need: Need, action: Action) -> None:
        assert self._cluster is not None
        was_written, self.is_written = self.is_written, True
        try:
            if action is Action.CREATE:
                record = self.survey.record_for(need.name)
                record.intent = record.intent or uuid.uuid4().hex
                self._save()
                self._cluster.create(slice_resource(*self.survey.planned[need.name], record.intent))
            elif need.report and action is Action.DELETE:
                self._cluster.delete(need.report)
                record = self.survey.state.slices[need.name]
                if need.is_failure:
                    record.failures, record.last_failure = record.failures + 1, self.survey.now
            elif need.report:
                self._cluster.mark(need.report, our_marks(*self.survey.planned[need.name]))
        except CallFailed as error:
            self.is_written = was_written or not error.is_harmless
            if not (isinstance(error, Refused) and error.is_final):
                raise
            if error.status not in _GONE_OR_THERE:
                self._refused[need.name] = f"the cluster refused to {action} its Slice; {error}"
        self._done.add((need.name, action))

    def _save(self) -> None:
        save_cluster(self.folder, self.survey.state)
