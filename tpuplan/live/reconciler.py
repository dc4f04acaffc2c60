"""One `apply`: read, refuse or ask, then change one pod, and then the others."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace

from tpuplan.fabric.digests import tables_digest
from tpuplan.files.state.store import StateStore
from tpuplan.live.lineage import Descent
from tpuplan.live.pod_change import PodChange
from tpuplan.live.pod_survey import PodSurvey, try_to_read
from tpuplan.live.readiness import hindrances
from tpuplan.live.session import Session
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Plan, SliceState
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.model.progress import Progress, silent
from tpuplan.results.applied import Applied, SliceReport
from tpuplan.text.words import listed

_PODS_AT_ONCE = 4


@dataclass(frozen=True)
class Orders:
    """What the caller decides."""

    skip: dict[str, set[str]] = field(default_factory=dict)  # switches, by pod
    take_over: bool = False
    dry_run: bool = False
    confirm: Callable[[Applied], bool] = lambda _: True
    # Given a slice and its pod. It says what went wrong, if anything did.
    before_stop: Callable[[str, str], str | None] = lambda *_: None
    progress: Callable[[str], AbstractContextManager[Progress]] = lambda _: nullcontext(silent)


class Reconciler:
    def __init__(
        self,
        session: Session,
        plan: Plan,
        descent: Descent,
        is_current: Callable[[], bool],
        states: StateStore,
        orders: Orders,
    ) -> None:
        self.session, self.plan, self.descent, self.is_current = session, plan, descent, is_current
        self.states, self.orders = states, orders
        self.surveys: list[PodSurvey] = []
        self.problems: list[Problem] = []
        self.found = Applied()
        self._shares: dict[str, float] = {}

    def run(self, pods: Sequence[Pod]) -> Applied:
        self._survey(pods)
        readable = [survey for survey in self.surveys if survey.known == survey.switches]
        refusals = [problem for survey in self.surveys for problem in self._refusals(survey)]
        self.problems += refusals
        self.found = self._first_report(readable)
        if refusals or self.orders.dry_run:
            return replace(self._report(), dry_run=self.orders.dry_run)
        changing = [survey for survey in readable if self._has_work(survey)]
        if changing and not self.orders.confirm(self._report()):
            self.problems.append(
                Problem("not-confirmed", "nothing was changed, as you did not agree")
            )
            return self._report()
        with self.orders.progress("Applying") as progress:
            self._change_all([s for s in readable if s not in changing], changing, progress)
        return self._report()

    def _survey(self, pods: Sequence[Pod]) -> None:
        for pod in pods:
            assert pod.control is not None
            state, skip = self.states.pod(pod.control), self.orders.skip.get(pod.name, ())
            self.surveys.append(PodSurvey(self.session, pod, self.plan, state, skip))
        switches = [switch for survey in self.surveys for switch in survey.switches]
        with self.orders.progress("Reading the switches"):
            unread = list(filter(None, self.session.side_by_side(try_to_read, switches)))
        for pod in pods:
            self.problems += _unreadable([problem for problem in unread if problem.pod == pod.name])

    def _refusals(self, survey: PodSurvey) -> Iterator[Problem]:
        if self.orders.take_over:
            return
        name = survey.pod.name
        if self.descent.is_old_checkout(survey.state.lineage):
            yield Problem(
                "old-checkout",
                f"pod {name} has had this plan, and a later one since; is this an old checkout? "
                f"Update it, use `tpuplan rollback`, or pass --take-over --pod {shlex.quote(name)}",
                pod=name,
            )
        else:
            yield from survey.foreign_in_the_way()

    def _has_work(self, survey: PodSurvey) -> bool:
        return bool(survey.stopping()) or any(r.state == "differs" for r in survey.reports())

    def _change_all(
        self, settled: Sequence[PodSurvey], changing: Sequence[PodSurvey], progress: Progress
    ) -> None:
        def change(survey: PodSurvey) -> PodChange:
            def report(share: float) -> None:
                self._shares[survey.pod.name] = share
                progress(sum(self._shares.values()) / len(self._shares))

            return self._change(survey, report)

        self._shares = {survey.pod.name: 0 for survey in (*settled, *changing)}
        waiting, started = list(changing), list[Future[PodChange]]()
        with ThreadPoolExecutor(_PODS_AT_ONCE) as pool:
            try:
                while waiting:  # until one pod has really been written to
                    started.append(pool.submit(change, waiting.pop(0)))
                    first = started[-1].result()
                    if first.is_halted and waiting:
                        self.problems.append(_not_started(first.survey, waiting))
                        waiting = []
                    if any(switch.is_written for switch in first.survey.switches):
                        break
                started += [pool.submit(change, survey) for survey in (*waiting, *settled)]
                wait(started)
            except KeyboardInterrupt:
                self.session.stop.set()
                self.problems.append(Problem("interrupted", "interrupted; running again is safe"))
        self.problems += [problem for future in started for problem in future.result().problems]

    def _change(self, survey: PodSurvey, progress: Progress) -> PodChange:
        change = PodChange(self.session, survey, lambda: self.states.save(survey.state), progress)
        if objection := self._objection(survey):
            change.problems.append(objection)
        elif not self.session.stop.is_set():
            try:
                self.descent.succeed(survey.state.lineage)
                change.run()
                is_settled = _matches(survey)
                survey.state.settled = tables_digest(survey.programs) if is_settled else None
                self.states.save(survey.state)
            except (TpuplanError, OSError) as error:  # the state could not be written
                cause = error.problems[0].message if isinstance(error, TpuplanError) else error
                message = f"pod {survey.pod.name} goes no further: {str(cause).partition(';')[0]}"
                change.problems.append(Problem("unwritable", message, str(self.states.path)))
                change.is_halted = True
        return change

    def _objection(self, survey: PodSurvey) -> Problem | None:
        """The question, and each checkpoint, may have taken long enough for a new plan."""
        pod = survey.pod.name
        for name in (*survey.stopping(), None):
            if not self.is_current():
                message = (
                    f"the plan has changed since it was shown, so pod {pod} is left; run again"
                )
                return Problem("stale-plan", message, pod=pod)
            if (
                name
                and not self.session.stop.is_set()
                and (why := self.orders.before_stop(name, pod))
            ):
                message = f"--before-stop failed for {name} ({why}), so pod {pod} is not changed"
                return Problem("before-stop", message, pod=pod, slice=name)
        return None

    def _first_report(self, readable: Sequence[PodSurvey]) -> Applied:
        return Applied(
            tuple(report for survey in self.surveys for report in survey.reports()),
            stopping=tuple(name for survey in readable for name in survey.stopping()),
            interrupted=tuple(
                dict.fromkeys(n for s in self.surveys for ns in s.vanished().values() for n in ns)
            ),
            notes=tuple(note for survey in self.surveys for note in survey.notes()),
        )

    def _report(self) -> Applied:
        """How things stand now, with the circuits that differed at first."""
        now = [report for survey in self.surveys for report in survey.reports()]
        first = self.found.switches
        touched = {(r.pod, c.slice) for r in first for c in (*r.remove, *r.add, *r.untuned)}
        slices = []
        for survey in self.surveys:
            pod, why = survey.pod.name, hindrances(survey)
            names = (placed.name for placed in survey.slices)
            slices += [
                SliceReport(n, pod, n not in why, why.get(n), (pod, n) in touched) for n in names
            ]
        return replace(
            self.found,
            switches=tuple(
                replace(was, state=report.state, written=report.written)
                for was, report in zip(first, now, strict=True)
            ),
            slices=tuple(slices),
            problems=tuple(self.problems),
            matches=all(map(_matches, self.surveys)),
            changed=any(report.written for report in now),
            has_broken=any(p.state is SliceState.BROKEN for s in self.surveys for p in s.slices),
        )


def _matches(survey: PodSurvey) -> bool:
    """As far as can be known. A skipped switch is taken to hold what its record says."""
    broken = {placed.name for placed in survey.slices if placed.state is SliceState.BROKEN}
    return (
        all(report.state not in ("differs", "unreadable") for report in survey.reports())
        and all(survey.owned[name].keys() == survey.wanted[name].keys() for name in survey.skipped)
        and hindrances(survey).keys() <= broken
    )


def _unreadable(problems: Sequence[Problem]) -> list[Problem]:
    """One pod's, with the choice that the operator has."""
    if not problems:
        return []
    first, others = problems[0], [problem.switch or "" for problem in problems[1:]]
    address = shlex.quote(f"{first.pod}/{first.switch}")
    message = (
        f"{first.message}{f'. Nor can {listed(others, 4)}' if others else ''}. Pod {first.pod} is "
        f"not changed, as the light may still flow: `tpuplan mark FLEET failed {address}` and "
        f"`allocate`, or pass --skip {address}"
    )
    return [replace(first, message=message)]


def _not_started(halted: PodSurvey, waiting: Sequence[PodSurvey]) -> Problem:
    names = listed(survey.pod.name for survey in waiting)
    message = (
        f"pod {halted.pod.name} did not finish, so {names} did not start; --pod chooses others"
    )
    return Problem("not-ready", message)
