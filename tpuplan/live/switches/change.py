"""Bringing one pod's switches to the plan: every removal, then every addition, then the light."""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence

from tpuplan.live.session import Session
from tpuplan.live.switches.readiness import hindrances
from tpuplan.live.switches.survey import PodSurvey, try_to_read
from tpuplan.live.switches.switch import Halt, LiveSwitch, pauses
from tpuplan.model.applied import Owned
from tpuplan.model.circuit import Pair
from tpuplan.model.problem import Problem
from tpuplan.model.progress import Progress

_MOST_NAMED = 10


class PodChange:
    def __init__(
        self, session: Session, survey: PodSurvey, save: Callable[[], None], progress: Progress
    ) -> None:
        """`save` writes the survey's state."""
        self.session, self.survey, self.save, self.progress = session, survey, save, progress
        self.problems: list[Problem] = []
        self.is_halted = False
        self._retried: set[tuple[str, Pair]] = set()
        self._dark_at_first = 0

    def run(self) -> None:
        survey = self.survey
        differences = {switch: survey.difference(switch) for switch in survey.switches}
        remove = {
            s: d.stale | d.in_the_way for s, d in differences.items() if d.stale | d.in_the_way
        }
        add = {switch: found.missing for switch, found in differences.items() if found.missing}
        is_changing = not all(found.is_empty for found in differences.values())
        try:
            self._own_what_is_wanted(survey.stopping(), is_changing)
            self._phase(remove, lambda switch: switch.remove(remove[switch]), lambda *_: True)
            self.progress(0.3)
            if not self.is_halted:
                self._take_stock(are_removed=True)
                self._phase(add, lambda switch: switch.add(add[switch]), self._shows_light)
                self.progress(0.6)
                self._bring_light(survey.known)
        finally:
            if any(switch.is_written for switch in survey.switches):
                self._read_all_again()
        self._take_stock(are_removed=False)
        self.problems += self._untuned()
        self.progress(1)

    def _own_what_is_wanted(self, stopping: Sequence[str], is_changing: bool) -> None:
        survey, state = self.survey, self.survey.state
        for switch in survey.switches:
            for pair in switch.table.pairs & survey.wanted[switch.name].keys():
                survey.owned[switch.name].setdefault(pair, Owned(survey.wanted[switch.name][pair]))
        if newcomers := survey.spots.keys() - state.slices.keys():  # adopted ones already run
            running = newcomers - hindrances(survey).keys()
            state.slices |= {name: survey.spots[name] for name in sorted(running)}
        state.stopping = sorted({*state.stopping, *stopping})
        state.settled = None if is_changing else state.settled
        self.save()

    def _take_stock(self, *, are_removed: bool) -> None:
        """What is gone is no longer ours. Once all removals are made, the new slices take over."""
        survey, state = self.survey, self.survey.state
        if are_removed:
            state.slices, state.stopping = dict(survey.spots), []
        for switch in survey.known:
            owned, wanted = survey.owned[switch.name], survey.wanted[switch.name]
            for pair, (name, _) in list(owned.items()):
                is_lit = pair in switch.table.lit
                if pair in wanted:  # even if it is not there: a call with no answer may yet land
                    owned[pair] = Owned(wanted[pair] if are_removed else name, is_lit)
                elif pair not in switch.table.pairs:
                    del owned[pair]
                    if name in state.stopping:  # it no longer runs, and has nothing to checkpoint
                        state.slices.pop(name, None)
        self.save()

    def _phase(
        self,
        work: dict[LiveSwitch, frozenset[Pair]],
        change: Callable[[LiveSwitch], None],
        may_go_on: Callable[[LiveSwitch, frozenset[Pair]], bool],
    ) -> None:
        """One switch goes first, alone: the one with the most to do."""
        waiting = sorted(work, key=lambda switch: -len(work[switch]))
        while waiting and not self.is_halted:
            first = waiting.pop(0)
            self._intend([first], work)
            self._on_each([first], change)
            if not self.is_halted and may_go_on(first, work[first]):
                self._intend(waiting, work)
                self._on_each(waiting, change)
                return

    def _intend(
        self, switches: Sequence[LiveSwitch], work: dict[LiveSwitch, frozenset[Pair]]
    ) -> None:
        for switch in switches:
            wanted, owned = self.survey.wanted[switch.name], self.survey.owned[switch.name]
            owned |= {pair: Owned(wanted[pair]) for pair in work[switch] if pair in wanted}
        self.save()

    def _shows_light(self, first: LiveSwitch, pairs: frozenset[Pair]) -> bool:
        """One dark circuit is its own slice's trouble. A switch that lights none is everybody's."""
        self._bring_light([first], enough=lambda: bool(pairs & first.table.lit))
        if pairs & first.table.lit:
            return True
        self._dark_at_first += len(pairs)
        if self._dark_at_first > 1 and not self.is_halted and not self.session.stop.is_set():
            self._halt(first.halt("write-failed", "lit none of its new circuits").problem)
        return False

    def _bring_light(
        self, switches: Sequence[LiveSwitch], enough: Callable[[], bool] = lambda: False
    ) -> None:
        """A circuit that does not tune is removed and added once more."""
        self._wait(switches, enough)
        dark = {switch: self._untried(switch) for switch in switches}
        if (again := [s for s in switches if dark[s]]) and not enough() and not self.is_halted:
            self._retried |= {(switch.name, pair) for switch in again for pair in dark[switch]}
            self._on_each(again, lambda switch: switch.remove(dark[switch], only_if_dark=True))
            self._on_each(again, lambda switch: switch.add(dark[switch]))
            self._wait(again, enough, dark)

    def _wait(
        self,
        switches: Sequence[LiveSwitch],
        enough: Callable[[], bool],
        pairs: dict[LiveSwitch, frozenset[Pair]] | None = None,
    ) -> None:
        deadline = time.monotonic() + self.session.timeout
        for pause in pauses():
            tuning = [
                switch
                for switch in switches
                if switch.is_known
                and any(
                    circuit.may_light
                    for circuit in switch.table.on(
                        pairs[switch] if pairs else self._untried(switch)
                    )
                )
            ]
            left = deadline - time.monotonic()
            if not tuning or enough() or left <= 0 or self.session.stop.wait(min(pause, left)):
                return
            self._on_each(tuning, LiveSwitch.read_again, even_if_halted=True)

    def _untried(self, switch: LiveSwitch) -> frozenset[Pair]:
        dark = self.survey.difference(switch).untuned
        return frozenset(pair for pair in dark if (switch.name, pair) not in self._retried)

    def _on_each(
        self,
        switches: Sequence[LiveSwitch],
        work: Callable[[LiveSwitch], None],
        *,
        even_if_halted: bool = False,
    ) -> None:
        def attempt(switch: LiveSwitch) -> Problem | None:
            try:
                work(switch)
            except Halt as halt:
                return halt.problem
            return None

        self.is_halted |= self.session.stop.is_set()
        if even_if_halted or not self.is_halted:
            for problem in filter(None, self.session.side_by_side(attempt, switches)):
                self._halt(problem)

    def _halt(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.is_halted = True

    def _read_all_again(self) -> None:
        """Also those that were not written to: a write may have reached one under another name."""
        if not self.session.stop.is_set():
            switches = self.survey.known
            for problem in filter(None, self.session.side_by_side(try_to_read, switches)):
                self._halt(problem)

    def _untuned(self) -> Iterator[Problem]:
        survey = self.survey
        dark = [(s, pair) for s in survey.known for pair in sorted(survey.difference(s).untuned)]
        dark = [(switch, pair) for switch, pair in dark if (switch.name, pair) in self._retried]
        for switch, pair in dark[:_MOST_NAMED]:
            name = survey.wanted[switch.name][pair]
            start, end = (f"{switch.pod}/{f}" for f in survey.tenants.fibres(switch.name, pair))
            yield Problem(
                "untuned",
                f"switch {switch}: circuit N{pair[0]}-S{pair[1]} of {name} will not tune (it is "
                f"{switch.table.untuned[pair]}). Check its fibres, {start} and {end}. To go on "
                f"without it, run `tpuplan mark FLEET failed {shlex.quote(start)}` and `allocate`",
                pod=switch.pod,
                switch=switch.name,
                port=f"N{pair[0]}",
                slice=name,
            )
        if more := len(dark[_MOST_NAMED:]):
            message = (
                f"and {more:,} more in pod {survey.pod.name}; `tpuplan drift --all` lists them"
            )
            yield Problem("untuned", message, pod=survey.pod.name)
