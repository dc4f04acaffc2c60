"""The writes to one pod's switches, each with its record in the state."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from tpuplan.live.gate import Gate
from tpuplan.live.session import Session
from tpuplan.live.switches.cuts import single_cuts
from tpuplan.live.switches.survey import PodSurvey, try_to_read
from tpuplan.live.switches.switch import Halt, LiveSwitch
from tpuplan.model.applied import Owned
from tpuplan.model.circuit import Pair
from tpuplan.model.permit import Grounds, Permit
from tpuplan.model.problem import Problem

Work = Mapping[LiveSwitch, frozenset[Pair]]


class Writer:
    """Once a switch has not done as told, it writes no more."""

    def __init__(
        self, session: Session, survey: PodSurvey, gate: Gate, save: Callable[[], None]
    ) -> None:
        self.session, self.survey, self.gate, self.save = session, survey, gate, save
        self.problems: list[Problem] = []
        self.is_halted = False
        self.added: set[tuple[str, Pair]] = set()  # each with its switch's name
        self.removed: set[tuple[str, Pair]] = set()  # as a permit names them

    def remove(self, work: Work, permits: Sequence[Permit]) -> None:
        def remove(switch: LiveSwitch) -> None:
            switch.read_again()
            switch.remove(self._keys(switch, work[switch]), permits)
            for pair in work[switch]:  # we have removed it, and read it gone
                self.survey.owned[switch.name].pop(pair, None)
                self.removed.add((self.survey.records.urls[switch.name], pair))

        self.on_each(work, remove)

    def add(self, work: Work) -> None:
        """The intent is saved first, as a call with no answer may yet land."""
        if self.is_halted or not work:
            return
        for switch, pairs in work.items():
            wanted, owned = self.survey.wanted[switch.name], self.survey.owned[switch.name]
            owned |= {pair: Owned(wanted[pair]) for pair in pairs if pair not in owned}
            self.added |= {(switch.name, pair) for pair in pairs}
        self.save()
        self.on_each(work, lambda switch: switch.add(self._keys(switch, work[switch])))

    def take_out(self, switch: LiveSwitch, pairs: Iterable[Pair]) -> frozenset[Pair]:
        """Those of some wanted circuits that are dark or idle, as just read. They stay ours."""
        answers = map(self.gate.permit, single_cuts(self.survey, switch, pairs))
        allowed = Grounds.DOWN, Grounds.IDLE  # a take-over leaves what is wanted as it is
        permits = [p for p in answers if isinstance(p, Permit) and p.grounds in allowed]
        covered = {thing for permit in permits for thing in permit.covers}
        url = self.survey.records.urls[switch.name]
        taken = frozenset(pair for pair in pairs if (url, pair) in covered)
        switch.remove(self._keys(switch, taken), permits)
        return taken

    def on_each(
        self,
        switches: Collection[LiveSwitch],
        work: Callable[[LiveSwitch], object],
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
                self.halt(problem)

    def read_all(self) -> None:
        """Also those that were not written to: a write may have reached one under another name."""
        if not self.session.stop.is_set():
            for problem in filter(None, self.session.side_by_side(try_to_read, self.survey.known)):
                self.halt(problem)

    def halt(self, problem: Problem) -> None:
        self.problems.append(problem)
        self.is_halted = True

    def _keys(self, switch: LiveSwitch, pairs: Iterable[Pair]) -> dict[Pair, str]:
        owned = self.survey.owned[switch.name]
        return {pair: owned[pair].key if pair in owned else "" for pair in sorted(pairs)}
