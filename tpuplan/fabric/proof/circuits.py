"""The circuits of one pod: each is a link of its slice, and each link has one."""

from collections.abc import Iterator, Sequence

from tpuplan.fabric.proof.chips import REPAIR
from tpuplan.fabric.proof.expected import expected_links
from tpuplan.model.circuit import Circuit, PodTables, Table, reused_ports
from tpuplan.model.fleet import Fibre, Pod
from tpuplan.model.holding import is_alive
from tpuplan.model.plan import Slice, SliceState
from tpuplan.model.problem import Problem, Severity
from tpuplan.text.names import fold
from tpuplan.text.words import counted
from tpuplan.topology.cube import PORT_LETTER, SIDES, SWITCHES, Side


class PodProof:
    def __init__(self, pod: Pod, slices: Sequence[Slice], *, by_hand: bool) -> None:
        """A plan that was written by hand need not list the circuits that are left out."""
        self.by_hand = by_hand
        self.pod = pod
        # A paused slice has no circuits, so any that reaches its cubes is a stray.
        self.slices = [placed for placed in slices if placed.state is not SliceState.PAUSED]
        self.wired = [placed for placed in self.slices if placed.shape.is_whole_cubes]
        self.expected = [expected_links(placed) for placed in self.wired]
        self.owner = {cube: placed for placed in self.wired for cube in placed.held}
        self.home = {port: cube.name for port, cube in pod.cubes_by_port.items()}
        self.lost: dict[str, set[Fibre]] = {placed.name: set() for placed in slices}
        self.live: set[tuple[str, str]] = set()

    def check(self, tables: PodTables | None) -> Iterator[Problem]:
        patched = {fibre.switch for fibre in self.pod.patched}
        proved = None
        for switch, wanted in self._wanted_by_switch():
            if self.pod.managed:
                continue
            if tables and switch in tables:
                # The table, cabling and wanted links of the switch before need no second proof.
                case = tables[switch], wanted, switch in patched and switch
                if case != proved:
                    faults = list(self._check_switch(switch, tables[switch], wanted))
                    proved = None if faults else case
                    yield from faults
            elif tables is not None or self.wired:
                fault = "its program is missing; restore the file"
                yield self._problem("missing-program", switch, None, None, fault)
        for placed in self.slices:
            yield from self._check_state(placed)

    def _wanted_by_switch(self) -> Iterator[tuple[str, dict[str, str]]]:
        """The cube that each + fibre must reach, but for the links that a failure excuses."""
        turns = {SWITCHES[0]}.union(*(expected.turns for expected in self.expected))
        harmed = {*self.pod.switches_down, *(fibre.switch for fibre in self.pod.bad_fibres)}
        links: dict[str, str] = {}
        last = None
        for switch in SWITCHES:
            if switch in turns:
                links = self._links(switch)
            wanted = self._without_failed(switch, links) if switch in harmed else links
            if wanted is not last:
                self.live.update(wanted.items())
            yield switch, (last := wanted)

    def _links(self, switch: str) -> dict[str, str]:
        return {
            cube: other
            for placed, expected in zip(self.wired, self.expected, strict=True)
            for cube, end in zip(placed.cubes, expected.ends[switch], strict=True)
            if cube is not None and (other := placed.cubes[end]) is not None
        }

    def _without_failed(self, switch: str, links: dict[str, str]) -> dict[str, str]:
        wanted = {}
        for cube, other in links.items():
            if switch in self.pod.switches_down or self._failed_fibre(switch, cube, other):
                self.lost[self.owner[cube].name].add(Fibre(cube, switch, "+"))
            else:
                wanted[cube] = other
        return wanted

    def _failed_fibre(self, switch: str, cube: str, other: str) -> Fibre | None:
        ends = Fibre(cube, switch, "+"), Fibre(other, switch, "-")
        return next((fibre for fibre in ends if fibre in self.pod.bad_fibres), None)

    def _cubes_on(self, switch: str, side: Side) -> dict[int, str]:
        moved = {f.cube: port for f, port in self.pod.patches if f[1:] == (switch, side)}
        if not moved:
            return self.home
        stayed = {port: cube for port, cube in self.home.items() if cube not in moved}
        return stayed | {port: cube for cube, port in moved.items()}

    def _check_switch(self, switch: str, table: Table, wanted: dict[str, str]) -> Iterator[Problem]:
        for port, first, second in reused_ports(table):
            fault = f"port {port} is in two circuits, {_label(first)} and {_label(second)}"
            yield self._problem("port-twice", switch, port, second.slice, fault)
        north, south = (self._cubes_on(switch, side) for side in SIDES)
        unmet = dict(wanted)
        for circuit in table:
            cube, other = north.get(circuit.north), south.get(circuit.south)
            if cube is not None and other is not None and wanted.get(cube) == other:
                unmet.pop(cube, None)
                if circuit.slice == self.owner[cube].name:
                    continue
            if found := self._fault(switch, circuit, cube, other, wanted):
                fault = f"circuit {_label(circuit)} {found[1]}"
                yield self._problem(found[0], switch, f"N{circuit.north}", circuit.slice, fault)
        for cube, other in unmet.items():
            start, end = self._port(cube, switch, "+"), self._port(other, switch, "-")
            name = self.owner[cube].name
            fault = f"lacks the circuit {start}-{end} of slice {name}, from {cube} to {other}"
            yield self._problem("missing-circuit", switch, start, name, fault)

    def _fault(
        self,
        switch: str,
        circuit: Circuit,
        cube: str | None,
        other: str | None,
        wanted: dict[str, str],
    ) -> tuple[str, str] | None:
        if cube is None or other is None:
            port = f"N{circuit.north}" if cube is None else f"S{circuit.south}"
            return "stray-circuit", f"uses port {port}, which has no fibre"
        if switch in self.pod.switches_down:
            return "failed-part", f"is on a failed switch; {REPAIR}"
        if fibre := self._failed_fibre(switch, cube, other):
            return "failed-part", f"uses the failed link {self.pod.name}/{fibre}; {REPAIR}"
        for end in (cube, other):
            if end not in self.owner:
                return "stray-circuit", f"reaches {end}, which is in no slice of whole cubes"
        first, second = self.owner[cube].name, self.owner[other].name
        if first != second:
            return "joins-slices", f"joins {cube} of slice {first} to {other} of slice {second}"
        if cube not in wanted:
            return "wrong-circuit", f"joins {cube} to {other}; that fibre should have no circuit"
        if wanted[cube] != other:
            port = self._port(wanted[cube], switch, "-")
            return "wrong-circuit", f"joins {cube} to {other}; it must reach {wanted[cube]}, {port}"
        if fold(circuit.slice) != fold(first):
            return "wrong-label", f"belongs to slice {first}"
        return None

    def _port(self, cube: str, switch: str, side: Side) -> str:
        port = self.pod.port_of(Fibre(cube, switch, side)) if cube in self.pod.ports else "?"
        return f"{PORT_LETTER[side]}{port}"

    def _problem(
        self, code: str, switch: str, port: str | None, name: str | None, fault: str
    ) -> Problem:
        message = f"switch {self.pod.name}/{switch}: {fault}"
        return Problem(code, message, pod=self.pod.name, switch=switch, port=port, slice=name)

    def _check_state(self, placed: Slice) -> Iterator[Problem]:
        def problem(code: str, message: str, severity: Severity = "error") -> Problem:
            message = f"slice {placed.name} {message}"
            return Problem(code, message, severity=severity, pod=self.pod.name, slice=placed.name)

        state, cause = self._true_state(placed)
        if state is not placed.state:
            mend = "run `tpuplan allocate` to bring the plan up to date"
            yield problem("wrong-state", f"is marked {placed.state} but is {state}{cause}; {mend}")
        elif _folded(placed.left_out) != _folded(self.lost[placed.name]) and (
            placed.left_out or not self.by_hand
        ):
            mend = "run `tpuplan allocate` to bring the plan up to date"
            yield problem("wrong-state", f"lists other circuits than those that failed; {mend}")
        elif state is not SliceState.OK:
            yield problem(f"{state}-slice", f"is {state}{cause}", "warning")

    def _true_state(self, placed: Slice) -> tuple[SliceState, str]:
        if None in placed.cubes:
            return SliceState.BROKEN, f": it has lost {counted(placed.cubes.count(None), 'cube')}"
        lost = self.lost[placed.name]
        is_harmed = placed.shape.is_whole_cubes and self.pod.has_bad_link(placed.held)
        if not lost and not is_harmed:
            return SliceState.OK, ""
        cause = f": {counted(len(lost), 'circuit')} left out" if lost else ": a cube has a bad link"
        if is_alive(self.pod, placed):
            return SliceState.DEGRADED, cause
        if not placed.request.resilient:
            return SliceState.BROKEN, f"{cause}, and it is not resilient"
        if not self._holds_together(placed):
            return SliceState.BROKEN, f"{cause}, which cuts it in parts"
        return SliceState.DEGRADED, cause

    def _holds_together(self, placed: Slice) -> bool:
        group = {cube: cube for cube in placed.held}
        for cube, other in self.live:
            if cube in group and other in group and group[cube] != group[other]:
                kept, merged = group[cube], group[other]
                group = {name: kept if label == merged else label for name, label in group.items()}
        return len(set(group.values())) == 1


def _label(circuit: Circuit) -> str:
    return f"N{circuit.north}-S{circuit.south} (slice {circuit.slice})"


def _folded(fibres: Sequence[Fibre] | set[Fibre]) -> set[str]:
    return {fold(str(fibre)) for fibre in fibres}
