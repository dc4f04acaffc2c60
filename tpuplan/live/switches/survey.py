"""One pod's switches beside the plan and the state. It reads, and never writes."""

import shlex
from collections.abc import Collection, Iterable, Iterator

from tpuplan.fabric.digests import spot_digest
from tpuplan.fabric.drift import NO_SLICE
from tpuplan.live.session import Session
from tpuplan.live.switches.difference import Difference, Tenants, difference_of
from tpuplan.live.switches.switch import Halt, LiveSwitch
from tpuplan.model.applied import Owned, PodState
from tpuplan.model.circuit import Circuit, Pair, Table
from tpuplan.model.control import device_of
from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Plan, SliceState
from tpuplan.model.problem import Problem
from tpuplan.results.applied import SwitchReport
from tpuplan.text.names import fold, natural
from tpuplan.text.words import counted, listed, quoted


class PodSurvey:
    def __init__(
        self, session: Session, pod: Pod, plan: Plan, state: PodState, skipped: Collection[str]
    ) -> None:
        assert pod.control is not None
        self.pod, self.state, self.skipped = pod, state, set(skipped) - set(pod.switches_down)
        self.slices = [placed for placed in plan.slices if fold(placed.pod) == fold(pod.name)]
        self.tenants = Tenants(pod, self.slices)
        programs = next(
            (t for name, t in plan.programs.items() if fold(name) == fold(pod.name)), {}
        )
        self.programs = programs
        self.wanted: dict[str, dict[Pair, str]] = {}
        self.owned: dict[str, dict[Pair, Owned]] = {}  # parts of `state`
        for switch, url in pod.control.urls:
            self.wanted[switch] = {
                circuit[:2]: circuit.slice for circuit in programs.get(switch, ())
            }
            self.owned[switch] = state.switches[device_of(url)]
        self.switches = [
            LiveSwitch(session, driver, pod.name, name)
            for name, driver in session.drivers(pod).items()
            if name not in skipped and name not in pod.switches_down
        ]
        self.spots = {
            placed.name: spot_digest(placed)
            for placed in self.slices
            if placed.shape.is_whole_cubes and placed.state is not SliceState.BROKEN
        }

    @property
    def known(self) -> list[LiveSwitch]:
        return [switch for switch in self.switches if switch.is_known]

    def difference(self, switch: LiveSwitch) -> Difference:
        name = switch.name
        return difference_of(name, switch.table, self.wanted[name], self.owned[name], self.tenants)

    def stopping(self) -> list[str]:
        """The running slices that lose circuits, be it only to their successors on the same cubes.

        One that stays where it is, and merely loses a failed link, runs on.
        """
        losing, lost_already = set(), set()
        for switch in self.known:
            for pair, owned in self.owned[switch.name].items():
                if pair not in switch.table.pairs:
                    lost_already.add(owned.slice)
                elif self.wanted[switch.name].get(pair) != owned.slice:
                    losing.add(owned.slice)
        stopped_by_us = lost_already.intersection(self.state.stopping)
        moving = {name for name, spot in self.state.slices.items() if self.spots.get(name) != spot}
        return sorted(losing & moving - stopped_by_us, key=natural)

    def vanished(self) -> dict[str, list[str]]:
        """For each switch that has lost working circuits of ours, their slices."""
        found = {
            switch.name: sorted(
                {
                    owned.slice
                    for pair, owned in self.owned[switch.name].items()
                    if owned.was_lit and pair not in switch.table.pairs
                }.difference(self.state.stopping)
                & self.state.slices.keys()
                & set(self.wanted[switch.name].values())
            )
            for switch in self.known
        }
        return {switch: names for switch, names in found.items() if names}

    def foreign_in_the_way(self) -> Iterator[Problem]:
        found = [(s, pair) for s in self.known for pair in sorted(self.difference(s).in_the_way)]
        if found:
            names = {name for s, pair in found for name in self.tenants.on_cubes(s.name, pair)}
            examples = listed((f"{switch.name} N{n}-S{s}" for switch, (n, s) in found), 3)
            yield Problem(
                "foreign-circuit",
                f"pod {self.pod.name} has {counted(len(found), 'foreign circuit')} ({examples}) on "
                f"cubes that the plan gives to {listed(sorted(names), 4)}. A job may run there: "
                f"`tpuplan adopt` it, or pass --take-over --pod {shlex.quote(self.pod.name)}",
                pod=self.pod.name,
                switch=found[0][0].name,
            )

    def notes(self) -> Iterator[str]:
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
            table(found.in_the_way | found.elsewhere),
            switch.is_written,
        )


def try_to_read(switch: LiveSwitch) -> Problem | None:
    try:
        if not switch.session.stop.is_set():  # hundreds may be waiting their turn
            switch.read()
    except Halt as halt:
        return halt.problem
    return None
