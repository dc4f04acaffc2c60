"""One pod's switches as a target of the reconciler."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tpuplan.fabric.digests import tables_digest
from tpuplan.files.state.store import StateStore
from tpuplan.live.gate import Cut, Gate
from tpuplan.live.lineage import advance, note_twin, old_checkout
from tpuplan.live.session import Session
from tpuplan.live.switches.binding import bind, known_as_others, one_device, twins
from tpuplan.live.switches.change import PodChange
from tpuplan.live.switches.claims import foreign_digest, make_claims
from tpuplan.live.switches.cuts import planned_cuts
from tpuplan.live.switches.readiness import hindrances
from tpuplan.live.switches.records import PodRecords
from tpuplan.live.switches.retries import Retries, brake
from tpuplan.live.switches.survey import PodSurvey, try_to_read
from tpuplan.live.switches.switch import LiveSwitch
from tpuplan.live.switches.writer import Writer
from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.history import EventKind
from tpuplan.model.plan import Slice, SliceState
from tpuplan.model.problem import Problem
from tpuplan.model.progress import Progress
from tpuplan.results.applied import Applied, PodOutcome, SliceReport
from tpuplan.text.names import fold
from tpuplan.text.words import listed
from tpuplan.topology.cube import SWITCHES


class SwitchPod:
    def __init__(
        self,
        session: Session,
        states: StateStore,
        gate: Gate,
        fleet: Fleet,
        pod: Pod,
        skip: Collection[str],
    ) -> None:
        self.session, self.states, self.gate, self.pods = session, states, gate, [pod]
        self.commands = Commands(fleet.path)
        state, self._mixed_up = bind(states, fleet, gate.ancestry.plan, pod)
        self.survey = PodSurvey(session, PodRecords(pod, state, gate.ancestry), skip)
        self.writer = Writer(session, self.survey, gate, lambda: states.save(state))
        self.problems: list[Problem] = []
        self.is_halted = self.is_readable = False
        self.retries: Retries | None = None
        self._change: PodChange | None = None
        self._first, self._starting = Applied(), set[str]()
        self._knows_small_slices = not state.lineage.is_version_1
        self._had = self._found = self._running()

    @property
    def is_written(self) -> bool:
        return any(switch.is_written for switch in self.survey.switches)

    def read(self) -> None:
        survey, session = self.survey, self.session
        unread = list(filter(None, session.side_by_side(try_to_read, survey.switches)))
        if session.stop.is_set():
            return
        self.problems += _unreadable(unread, self.commands)
        self.is_readable = not unread
        if self.is_readable:
            self._identify()
            make_claims(survey, take_over=self.gate.take_over)
            self._knows_small_slices &= not self._was_loaded_by_hand()
        self._found = self._running()
        vanished, notes = survey.vanished(), tuple(survey.notes())
        survey.take_stock(session.now)
        self.retries = Retries(survey, session.now, is_unattended=session.is_unattended)
        self._starting = self._not_running() if self.is_readable else set()
        self._first = Applied(
            tuple(survey.reports()),
            interrupted=tuple(dict.fromkeys(name for names in vanished.values() for name in names)),
            notes=notes,
        )

    def refusals(self) -> list[Problem]:
        survey, found = self.survey, []
        if self.is_readable or not self.gate.take_over:
            found = list(self._refusals())
        if found and found[0].code in ("wrong-switch", "old-checkout"):
            survey.distrust = "this plan is refused for its pod"
        return found

    def cuts(self) -> list[Cut]:
        return planned_cuts(self.survey) if self.is_readable else []

    def has_work(self) -> bool:
        differs = any(report.state == "differs" for report in self._first.switches)
        return differs or bool(self.survey.records.leaving())

    def change(self, progress: Progress) -> None:
        survey, state, records = self.survey, self.survey.state, self.survey.records
        if self._change is None:
            assert self.retries is not None
            self._change = PodChange(self.writer, self.retries, self.commands)
            is_next = records.follows or self.gate.take_over
            (advance if is_next else note_twin)(self.gate.ancestry, state.lineage)
            for switch in survey.switches:
                record = records.switches[switch.name]
                record.identity = switch.identity or record.identity or ""
        else:  # a hook may have taken minutes
            self.writer.read_all()
            survey.take_stock(self.session.now)
        try:
            self._change.run(progress)
        finally:
            self.is_halted = self.writer.is_halted
        why = hindrances(survey)
        for key, placed in records.planned.items():
            if placed.name not in why and key in state.slices:
                state.slices[key].was_ready = True
        state.settled = tables_digest(records.programs) if _matches(survey, why) else None
        self.writer.save()

    def report(self) -> Applied:
        survey, first = self.survey, self._first.switches
        if not first:  # the run was interrupted before it was read
            return self._first
        touched, why, pod = self._touched(), hindrances(survey), survey.pod.name
        remade = self.retries.interrupted if self.retries else ()
        return replace(
            self._first,
            switches=tuple(
                replace(was, state=now.state, written=now.written)
                for was, now in zip(first, survey.reports(), strict=True)
            ),
            slices=tuple(
                SliceReport(
                    s.name,
                    pod,
                    s.name not in why,
                    why.get(s.name),
                    s.name in touched,
                    s.name in self._starting,
                )
                for s in survey.slices
            ),
            interrupted=tuple(dict.fromkeys((*self._first.interrupted, *remade))),
            problems=tuple(self._outcome_problems()),
            matches=_matches(survey, why),
            has_broken=any(placed.state is SliceState.BROKEN for placed in survey.slices),
            permits=tuple(self._change.stopped) if self._change else (),
            outcomes=tuple(self._outcomes()),
        )

    def _touched(self) -> set[str]:
        """The slices that this run made or changed; before a change, those that it would."""
        survey, first = self.survey, self._first.switches
        if not self._change:
            return {circuit.slice for r in first for circuit in (*r.remove, *r.add, *r.untuned)}
        new = {key for key, *_ in self._running() - self._found}
        return {
            *(circuit.slice for report in first if report.written for circuit in report.remove),
            *(survey.wanted[switch][pair] for switch, pair in self.writer.added),
            *(s.name for s in survey.slices if fold(s.name) in new and self._is_news(s)),
        }

    def _not_running(self) -> set[str]:
        """The planned slices that have never been ready where the plan has them."""
        records, there = self.survey.records, self.survey.state.slices
        up = {key for key, its in there.items() if its.was_ready and not its.is_stopping}
        up -= {fold(running.name) for running in records.leaving()}
        return {s.name for key, s in records.planned.items() if key not in up and self._is_news(s)}

    def _is_news(self, placed: Slice) -> bool:
        """No switch shows whether a slice inside one cube was running before we came."""
        if placed.shape.is_whole_cubes:
            return True
        events = [entry.event for entry in self.gate.ancestry.events_of(placed.name)]
        return self._knows_small_slices and events != [EventKind.ADOPTED]

    def _was_loaded_by_hand(self) -> bool:
        """A plan that no `apply` has seen, and whose tori all run."""
        tori = {s.name for s in self.survey.records.planned.values() if s.shape.is_whole_cubes}
        is_first = self.gate.take_over and self.survey.state.lineage.digest is None
        return is_first and bool(tori) and tori.isdisjoint(self.survey.unlit())

    def _identify(self) -> None:
        """Not in a run that has nothing to do, unless they have never been asked."""

        def ask(switch: LiveSwitch) -> None:
            switch.identity = switch.driver.identity()

        survey = self.survey
        is_new = any(survey.records.switches[s.name].identity is None for s in survey.switches)
        is_unproved = not all(running.was_ready for running in survey.state.slices.values())
        if is_new or is_unproved or any(not survey.difference(s).is_empty for s in survey.known):
            self.session.side_by_side(ask, survey.switches)

    def _refusals(self) -> Iterator[Problem]:
        """The first kind that applies, as it explains the others."""
        survey, records = self.survey, self.survey.records
        if not self.gate.take_over:
            if mixed := self._mixed_up or next(known_as_others(survey, self.states), None):
                yield mixed
                return
            if not records.follows and not records.is_just_what_runs():
                yield old_checkout(survey.pod.name, [its.name for its in records.leaving()])
                return
            yield from survey.foreign_in_the_way() if self.is_readable else ()
        cuts = (cut for cut in self.cuts() if not cut.is_foreign and (cut.stops or cut.covers))
        yield from filter(None, map(self.gate.objection, cuts))

    def _outcome_problems(self) -> Iterator[Problem]:
        yield from self.writer.problems
        if self._change:
            yield from self._change.held
            yield from self._change.lighting.problems()
        if self.retries:
            yield from self.retries.problems()
        if not any(self.survey.foreign_in_the_way()):
            yield from self.survey.doubts()

    def _outcomes(self) -> Iterator[PodOutcome]:
        """For the history, from which a new clone can tell what runs."""
        survey = self.survey
        last = self.gate.ancestry.last_apply(survey.pod.name)
        if not self._change or any(survey.doubts()):
            return
        is_recorded = last and last.link.id == self.gate.ancestry.head.id
        if self.is_written or (self._running() != self._had and not is_recorded):
            foreign = {name: its.foreign for name, its in survey.records.switches.items()}
            yield PodOutcome(survey.pod.name, foreign_digest(foreign))

    def _running(self) -> set[tuple[str, str, int]]:
        return {(fold(s.name), s.spot, s.mask) for s in self.survey.state.slices.values()}


def compare(fleet: Fleet, pods: Sequence[SwitchPod]) -> None:
    """What shows only when all have been read: two names for one device, and a false alarm."""
    by_name = {pod.survey.pod.name: pod for pod in pods}
    for first, second in twins([switch for pod in pods for switch in pod.survey.known]):
        by_name[second.pod].problems.append(one_device(first, second))
        for pod in (by_name[first.pod], by_name[second.pod]):
            pod.is_readable = False
            pod.survey.distrust = f"{first} and {second} lead to one device"
            first.identity = second.identity = None
    brake(fleet, [pod.retries for pod in pods if pod.retries and pod.is_readable])


def _matches(survey: PodSurvey, hindered: Collection[str]) -> bool:
    """As far as can be known. A skipped switch is taken to hold what its record says."""
    stopped = {placed.name for placed in survey.slices if not placed.can_run}
    return (
        all(report.state not in ("differs", "unreadable") for report in survey.reports())
        and all(survey.owned[name].keys() == survey.wanted[name].keys() for name in survey.skipped)
        and stopped.issuperset(hindered)
        and not (survey.distrust or survey.records.leaving() or any(survey.doubts()))
    )


def _unreadable(problems: Sequence[Problem], commands: Commands) -> list[Problem]:
    """One pod's, with the choice that the operator has."""
    if not problems:
        return []
    first, others = problems[0], [problem.switch or "" for problem in problems[1:]]
    address = f"{first.pod}/{first.switch}"
    message = (
        f"{first.message}{f'. Nor can {listed(others, 4)}' if others else ''}. Pod {first.pod} is "
        f"not changed, as the light may still flow: `{commands.mark('failed', address)}` and "
        f"`allocate`, or pass --skip {shlex.quote(address)}"
    )
    if len(problems) > len(SWITCHES) // 2:
        message = (
            f"{first.message}. Nor can {len(others)} more switches, so pod {first.pod} is not "
            "changed; check its `control`, and the network"
        )
    return [replace(first, message=message)]
