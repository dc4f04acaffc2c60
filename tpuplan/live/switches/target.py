"""One pod's switches as a target of the reconciler."""

import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from tpuplan.fabric.digests import tables_digest
from tpuplan.files.state.store import StateStore
from tpuplan.live.session import Session
from tpuplan.live.switches.change import PodChange
from tpuplan.live.switches.readiness import hindrances
from tpuplan.live.switches.survey import PodSurvey, try_to_read
from tpuplan.model.applied import Lineage
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Plan, SliceState
from tpuplan.model.problem import Problem
from tpuplan.model.progress import Progress
from tpuplan.results.applied import Applied, SliceReport
from tpuplan.text.words import listed
from tpuplan.topology.cube import SWITCHES


class SwitchPod:
    def __init__(
        self, session: Session, states: StateStore, pod: Pod, plan: Plan, skip: Collection[str]
    ) -> None:
        assert pod.control is not None
        self.session, self.states, self.pods = session, states, [pod]
        self.survey = PodSurvey(session, pod, plan, states.pod(pod.control), skip)
        self.problems: list[Problem] = []
        self.is_halted = False
        self._first = Applied()

    @property
    def lineage(self) -> Lineage:
        return self.survey.state.lineage

    @property
    def is_written(self) -> bool:
        return any(switch.is_written for switch in self.survey.switches)

    def read(self) -> bool:
        survey = self.survey
        unread = list(filter(None, self.session.side_by_side(try_to_read, survey.switches)))
        if self.session.stop.is_set():
            return False
        self.problems += _unreadable(unread)
        self._first = Applied(
            tuple(survey.reports()),
            stopping=() if unread else tuple(survey.stopping()),
            interrupted=tuple(dict.fromkeys(n for ns in survey.vanished().values() for n in ns)),
            notes=tuple(survey.notes()),
        )
        return not unread

    def refusals(self) -> Iterable[Problem]:
        return self.survey.foreign_in_the_way()

    def stopping(self) -> list[tuple[str, str]]:
        return [(name, self.survey.pod.name) for name in self._first.stopping]

    def has_work(self) -> bool:
        return bool(self._first.stopping) or any(r.state == "differs" for r in self._first.switches)

    def change(self, progress: Progress) -> None:
        state = self.survey.state
        change = PodChange(self.session, self.survey, lambda: self.states.save(state), progress)
        try:
            change.run()
        finally:
            self.problems += change.problems
            self.is_halted = change.is_halted
        state.settled = tables_digest(self.survey.programs) if _matches(self.survey) else None
        self.states.save(state)

    def report(self) -> Applied:
        survey, first = self.survey, self._first.switches
        touched = {circuit.slice for r in first for circuit in (*r.remove, *r.add, *r.untuned)}
        if not first:  # the run was interrupted before it was read
            return self._first
        why, pod = hindrances(survey), survey.pod.name
        return replace(
            self._first,
            switches=tuple(
                replace(was, state=now.state, written=now.written)
                for was, now in zip(first, survey.reports(), strict=True)
            ),
            slices=tuple(
                SliceReport(s.name, pod, s.name not in why, why.get(s.name), s.name in touched)
                for s in survey.slices
            ),
            matches=_matches(survey),
            has_broken=any(placed.state is SliceState.BROKEN for placed in survey.slices),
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
    if len(problems) > len(SWITCHES) // 2:
        message = (
            f"{first.message}. Nor can {len(others)} more switches, so pod {first.pod} is not "
            "changed; check its `control`, and the network"
        )
    return [replace(first, message=message)]
