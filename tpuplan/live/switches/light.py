"""Waiting for light, and making again the circuits that get none."""

import time
from collections.abc import Callable, Iterator, Sequence

from tpuplan.live.switches.retries import Retries
from tpuplan.live.switches.switch import LiveSwitch, pauses
from tpuplan.live.switches.writer import Writer
from tpuplan.model.applied import Light
from tpuplan.model.circuit import Pair
from tpuplan.model.commands import Commands
from tpuplan.model.problem import Problem
from tpuplan.text.words import counted, listed

_MOST_NAMED = 10


class Lighting:
    def __init__(self, writer: Writer, retries: Retries, commands: Commands) -> None:
        self.commands = commands
        self.writer, self.retries, self.survey = writer, retries, writer.survey

    def bring(
        self, switches: Sequence[LiveSwitch], enough: Callable[[], bool] = lambda: False
    ) -> None:
        """A circuit that does not tune is removed and added once more."""
        writer = self.writer
        self._wait(switches, self._awaited, enough)
        again = [switch for switch in switches if switch.is_known and self._to_retry(switch)]
        if not again or enough() or writer.is_halted:
            return
        taken: dict[LiveSwitch, frozenset[Pair]] = {}

        def take_out(switch: LiveSwitch) -> None:
            switch.read_again()
            taken[switch] = writer.take_out(switch, self._to_retry(switch))
            for pair in taken[switch]:
                self.retries.count(switch.name, pair)

        writer.on_each(again, take_out)
        writer.add({switch: pairs for switch, pairs in taken.items() if pairs})
        self._wait(list(taken), taken.__getitem__, enough)

    def problems(self) -> Iterator[Problem]:
        survey, dark, unreported = self.survey, [], []
        for switch in survey.known:
            for pair in sorted(survey.difference(switch).untuned):
                owned = survey.owned[switch.name].get(pair)
                if owned and owned.retries and not survey.state.holds_retries:
                    dark.append((switch, pair))
                elif pair in switch.table.unreported:
                    unreported.append((switch, pair))
                elif not self.writer.is_halted and not survey.state.holds_retries:
                    dark.append((switch, pair))
        yield from (self._untuned(switch, pair) for switch, pair in dark[:_MOST_NAMED])
        pod = survey.pod.name
        if more := len(dark[_MOST_NAMED:]):
            message = f"and {more:,} more in pod {pod}; `tpuplan drift --all` lists them"
            yield Problem("untuned", message, pod=pod)
        if unreported:
            switches = list(dict.fromkeys(str(switch) for switch, _ in unreported))
            names = sorted({survey.wanted[switch.name][pair] for switch, pair in unreported})
            yield Problem(
                "no-status",
                f"{listed(switches, 4)} {'says' if len(switches) == 1 else 'say'} nothing of the "
                f"light in {counted(len(unreported), 'circuit')} of {listed(names, 4)}. They may "
                "well be lit, so they are left alone; look at the switch's status and its fibres",
                pod=pod,
                switch=unreported[0][0].name,
            )

    def _awaited(self, switch: LiveSwitch) -> frozenset[Pair]:
        name, made = switch.name, self.retries.made
        added = {p for p in switch.table.untuned if (name, p) in self.writer.added}
        return self._to_retry(switch) | {pair for pair in added if (name, pair) not in made}

    def _to_retry(self, switch: LiveSwitch) -> frozenset[Pair]:
        """Silence counts only about a new circuit, on a switch that does show light."""
        table, owned = switch.table, self.survey.owned[switch.name]
        return frozenset(
            pair
            for pair in self.survey.difference(switch).untuned
            if self.retries.is_due(switch.name, pair)
            and (pair not in table.unreported or (table.lit and owned[pair].light is Light.NEVER))
        )

    def _wait(
        self,
        switches: Sequence[LiveSwitch],
        pairs: Callable[[LiveSwitch], frozenset[Pair]],
        enough: Callable[[], bool],
    ) -> None:
        session = self.writer.session
        deadline = time.monotonic() + session.timeout
        for pause in pauses():
            known = (switch for switch in switches if switch.is_known and switch.table.untuned)
            tuning = [s for s in known if any(c.may_light for c in s.table.on(pairs(s)))]
            left = deadline - time.monotonic()
            if not tuning or enough() or left <= 0:
                return
            if session.lease.pause(self.survey.pod.name, min(pause, left)):
                self.writer.is_halted = True
                return
            self.writer.on_each(tuning, LiveSwitch.read_again, even_if_halted=True)

    def _untuned(self, switch: LiveSwitch, pair: Pair) -> Problem:
        name = self.survey.wanted[switch.name][pair]
        start, end = (f"{switch.pod}/{f}" for f in self.survey.tenants.fibres(switch.name, pair))
        return Problem(
            "untuned",
            f"switch {switch}: circuit N{pair[0]}-S{pair[1]} of {name} will not tune (it is "
            f"{switch.table.untuned[pair]}). Check its fibres, {start} and {end}. To go on "
            f"without it, run `{self.commands.mark('failed', start)}` and `allocate`",
            pod=switch.pod,
            switch=switch.name,
            port=f"N{pair[0]}",
            slice=name,
        )
