"""Bringing one pod's switches to the plan: every removal, then every addition, then the light."""

from dataclasses import dataclass, field

from tpuplan.live.gate import Cut
from tpuplan.live.switches.cuts import planned_cuts
from tpuplan.live.switches.first_writes import add_one_each, second_names
from tpuplan.live.switches.light import Lighting
from tpuplan.live.switches.retries import Retries
from tpuplan.live.switches.switch import LiveSwitch
from tpuplan.live.switches.writer import Work, Writer
from tpuplan.model.circuit import Pair
from tpuplan.model.commands import Commands
from tpuplan.model.permit import Permit
from tpuplan.model.problem import Problem
from tpuplan.model.progress import Progress
from tpuplan.text.names import fold


@dataclass
class _Permission:
    """What the gate allows for now."""

    permits: dict[Cut, Permit] = field(default_factory=dict)
    kept: set[str] = field(default_factory=set)  # folded names of slices that run on as they are
    waiting: set[str] = field(default_factory=set)  # planned slices that need their chips


class PodChange:
    """It may be run again, for what had to wait for a hook."""

    def __init__(self, writer: Writer, retries: Retries, commands: Commands) -> None:
        self.writer, self.survey, self.gate = writer, writer.survey, writer.gate
        self.lighting, self.now = Lighting(writer, retries, commands), retries.now
        self.held: list[Problem] = []  # why the gate gave no permit, when it was last asked
        self.stopped: list[Permit] = []
        self._dark_at_first = 0

    def run(self, progress: Progress) -> None:
        survey, writer = self.survey, self.writer
        leave = self._ask_the_gate()
        try:
            self._remove(leave)
            progress(0.3)
            if not writer.is_halted:
                if survey.records.follows or self.gate.take_over:
                    survey.records.hand_over(kept=leave.kept, waiting=leave.waiting)
                self._add(leave)
                progress(0.6)
                self.lighting.bring(survey.known)
        finally:
            if any(switch.is_written for switch in survey.switches):
                writer.read_all()
        if found := list(dict.fromkeys(second_names(writer) if writer.is_halted else ())):
            writer.problems = [p for p in writer.problems if p.code != "switch-changed"] + found
            writer.read_all()
        survey.take_stock(self.now)
        progress(1)

    def _ask_the_gate(self) -> _Permission:
        survey, leave, self.held = self.survey, _Permission(), []
        for cut in planned_cuts(survey):
            if isinstance(answer := self.gate.permit(cut), Permit):
                leave.permits[cut] = answer
                continue
            leave.kept.add(fold(cut.slice))
            self.held += [answer] * (not cut.is_foreign and bool(cut.stops or cut.covers))
        for switch in survey.known:
            found = survey.difference(switch)
            for pair in found.lookalikes | (
                frozenset() if self.gate.take_over else found.in_the_way
            ):
                leave.waiting.update(survey.tenants.on_cubes(switch.name, pair))
        self.held += survey.foreign_in_the_way() if leave.waiting else ()
        leaving = survey.records.leaving()
        while True:  # a slice is not stopped for a place that it cannot yet have
            for running in (its for its in leaving if fold(its.name) in leave.kept):
                leave.waiting |= survey.records.waiting_for(running)
            stops = (cut for cut in leave.permits if cut.is_stop and cut.slice in leave.waiting)
            if not (spared := [cut for cut in stops if not self.gate.is_restart(cut)]):
                return leave
            for cut in spared:
                leave.kept.add(fold(cut.slice))
                del leave.permits[cut]

    def _remove(self, leave: _Permission) -> None:
        survey, permits = self.survey, list(leave.permits.values())
        for cut, permit in leave.permits.items():
            if cut.stops and (running := survey.state.slices.get(fold(cut.slice))):
                running.is_stopping = True
            self.stopped += [permit] * cut.is_stop
        covered = {thing for permit in permits for thing in permit.covers}
        work = {}
        for switch in survey.known:
            found, url = survey.difference(switch), survey.records.urls[switch.name]
            if pairs := frozenset(p for p in found.stale | found.in_the_way if (url, p) in covered):
                work[switch] = pairs
        if any(not survey.difference(switch).is_empty for switch in survey.known):
            survey.state.settled = None
        self.writer.save()
        in_order = _busiest_first(work)
        for switches in (in_order[:1], in_order[1:]):  # one goes first, alone
            self.writer.remove({switch: work[switch] for switch in switches}, permits)
        for cut in (cut for cut in leave.permits if cut.stops):
            if not cut.covers.isdisjoint(self.writer.removed):
                survey.state.slices.pop(fold(cut.slice), None)  # even if the rest did not follow

    def _add(self, leave: _Permission) -> None:
        """One switch goes first, alone, and the others only once it has shown light."""
        writer = self.writer
        work = {s: pairs for s in self.survey.known if (pairs := self._to_add(s, leave))}
        waiting = _busiest_first(work)
        while waiting and not writer.is_halted:
            first = waiting.pop(0)
            is_unmarked = not all(switch.identity for switch in work)
            writer.on_each([first] * is_unmarked, LiveSwitch.read_again)
            writer.add({first: work[first]})
            if not writer.is_halted and self._shows_light(first, work[first]):
                rest = {switch: work[switch] for switch in waiting}
                if is_unmarked:
                    add_one_each(writer, rest)
                writer.add({s: pairs for s, pairs in rest.items() if pairs - s.table.pairs})
                return

    def _to_add(self, switch: LiveSwitch, leave: _Permission) -> frozenset[Pair]:
        """Never on a port that is in use, as adding could then cut."""
        survey, name = self.survey, switch.name
        missing = survey.difference(switch).missing
        used = switch.table.pairs | survey.owned[name].keys() - survey.wanted[name].keys()
        norths, souths = ({pair[end] for pair in used} for end in (0, 1))
        return frozenset(
            pair
            for pair in missing
            if survey.wanted[name][pair] not in leave.waiting
            and pair[0] not in norths
            and pair[1] not in souths
        )

    def _shows_light(self, first: LiveSwitch, pairs: frozenset[Pair]) -> bool:
        """One dark circuit is its own slice's trouble. A switch that lights none is everybody's."""
        self.lighting.bring([first], enough=lambda: bool(pairs & first.table.lit))
        if pairs & first.table.lit:
            return True
        self._dark_at_first += len(pairs)
        writer = self.writer
        if self._dark_at_first > 1 and not writer.is_halted and not writer.session.stop.is_set():
            writer.halt(first.halt("write-failed", "lit none of its new circuits").problem)
        return False


def _busiest_first(work: Work) -> list[LiveSwitch]:
    return sorted(work, key=lambda switch: -len(work[switch]))
