"""One pod's switches beside the plan and the state. It reads, and never writes."""

import shlex
from collections.abc import Collection, Iterable, Iterator

from tpuplan.fabric.drift import NO_SLICE
from tpuplan.live.session import Session
from tpuplan.live.switches.difference import Difference, difference_of
from tpuplan.live.switches.records import PodRecords
from tpuplan.live.switches.switch import Halt, LiveSwitch
from tpuplan.model.applied import Light
from tpuplan.model.circuit import Circuit, Pair, Table
from tpuplan.model.problem import Problem
from tpuplan.results.applied import SwitchReport
from tpuplan.text.names import fold
from tpuplan.text.words import counted, listed, quoted


class PodSurvey:
    def __init__(self, session: Session, records: PodRecords, skipped: Collection[str]) -> None:
        pod = self.pod = records.pod
        self.records, self.state, self.slices = records, records.state, records.slices
        self.wanted, self.owned = records.wanted, records.owned
        self.tenants = records.tenants
        self.skipped = set(skipped) - set(pod.switches_down)
        self.switches = [
            LiveSwitch(session, driver, pod.name, name)
            for name, driver in session.drivers(pod).items()
            if name not in skipped and name not in pod.switches_down
        ]
        self.distrust: str | None = None  # why no slice here can be called ready
        self.is_rebuilt = False  # its state, from the history

    @property
    def known(self) -> list[LiveSwitch]:
        return [switch for switch in self.switches if switch.is_known]

    def difference(self, switch: LiveSwitch) -> Difference:
        name = switch.name
        return difference_of(name, switch.table, self.wanted[name], self.owned[name], self.tenants)

    def take_stock(self, now: float) -> None:
        for switch in self.known:
            self.records.see(switch.name, switch.table, now)

    def vanished(self) -> dict[str, list[str]]:
        """For each switch that has lost working circuits of running slices, those slices."""
        running = {key for key, its in self.state.slices.items() if not its.is_stopping}
        found = {
            switch.name: sorted(
                {
                    owned.slice
                    for pair, owned in self.owned[switch.name].items()
                    if pair not in switch.table.pairs
                    and owned.light is Light.LIT
                    and not owned.is_freed
                    and fold(owned.slice) in running
                }
                & set(self.wanted[switch.name].values())
            )
            for switch in self.known
        }
        return {switch: names for switch, names in found.items() if names}

    def unlit(self) -> set[str]:
        """The planned slices that have a circuit which no switch shows with light."""
        return {
            name
            for switch in self.known
            for pair, name in self.wanted[switch.name].items()
            if pair not in switch.table.lit
        }

    def foreign_in_the_way(self) -> Iterator[Problem]:
        differences = [(switch, self.difference(switch)) for switch in self.known]
        found = [(s, pair) for s, d in differences for pair in sorted(d.in_the_way | d.lookalikes)]
        if found:
            names = {name for s, pair in found for name in self.tenants.on_cubes(s.name, pair)}
            examples = listed((f"{switch.name} N{n}-S{s}" for switch, (n, s) in found), 3)
            take_over = f"--take-over --pod {shlex.quote(self.pod.name)}"
            would_go = (d.in_the_way or d.stale for _, d in differences)
            if not any(would_go) and not any(self.doubts()):
                advice = (
                    "They are the very circuits that the plan wants. If the jobs there are this "
                    f"plan's, pass {take_over}, which keeps them and removes no circuit. If they "
                    "are another's, `tpuplan adopt` them into a new plan"
                )
            else:
                advice = (
                    "A job may run there: `tpuplan adopt` it. Or is the plan's folder or --state "
                    f"mistyped? To cut it all the same, pass {take_over}"
                )
            yield Problem(
                "foreign-circuit",
                f"pod {self.pod.name} has {counted(len(found), 'foreign circuit')} ({examples}) on "
                f"cubes that the plan gives to {listed(sorted(names), 4)}. {advice}",
                pod=self.pod.name,
                switch=found[0][0].name,
            )

    def doubts(self) -> Iterator[Problem]:
        switches = self.records.switches
        if count := sum(len(switches[s.name].doubted & s.table.pairs) for s in self.known):
            yield Problem(
                "unknown-state",
                f"pod {self.pod.name} has {counted(count, 'circuit')} that an earlier `apply` may "
                "have made, and no state says so. They are left alone, and the pod is not known "
                "to match. Update this checkout, or give the --state that made them; or pass "
                f"--take-over --pod {shlex.quote(self.pod.name)}, which removes those that the "
                "history explains",
                pod=self.pod.name,
            )

    def notes(self) -> Iterator[str]:
        if self.is_rebuilt:
            yield (
                f"There was no state for {self.pod.name}, so it is taken from the history's last "
                "`apply`. If others apply too, give their --state."
            )
        for name, slices in self.vanished().items():
            is_empty = not next(s for s in self.switches if s.name == name).table.circuits
            what = "has come back empty" if is_empty else "has lost circuits"
            yield f"{self.pod.name}/{name} {what}, which interrupted {listed(slices, 12)}."
        if count := sum(len(self.difference(switch).elsewhere) for switch in self.known):
            circuits = counted(count, "foreign circuit")
            yield f"{self.pod.name} has {circuits} on cubes of no planned slice, left alone."
        for switch in self.known:
            if keys := switch.table.unplaceable:
                names = listed(map(quoted, keys), 3)
                yield f"{switch} has {names} in its status, on unknown ports."

    def reports(self) -> list[SwitchReport]:
        live = {switch.name: switch for switch in self.switches}
        return [self._report(name, live.get(name)) for name in self.wanted]

    def _report(self, name: str, switch: LiveSwitch | None) -> SwitchReport:
        if switch is None:
            return SwitchReport(
                self.pod.name, name, "skipped" if name in self.skipped else "failed"
            )
        if not switch.is_known:
            return SwitchReport(self.pod.name, name, "unreadable", written=switch.is_written)
        found, wanted = self.difference(switch), self.wanted[name]
        owners = {pair: owned.slice for pair, owned in self.owned[name].items()} | wanted

        def table(pairs: Iterable[Pair]) -> Table:
            return tuple(Circuit(*pair, owners.get(pair, NO_SLICE)) for pair in sorted(pairs))

        return SwitchReport(
            self.pod.name,
            name,
            "matches" if found.is_empty else "differs",
            table(found.stale | found.in_the_way),
            table(found.missing),
            table(found.untuned),
            table(found.in_the_way | found.elsewhere | found.lookalikes),
            switch.is_written,
        )


def try_to_read(switch: LiveSwitch) -> Problem | None:
    try:
        if not switch.session.stop.is_set():  # hundreds may be waiting their turn
            switch.read()
    except Halt as halt:
        return halt.problem
    return None
