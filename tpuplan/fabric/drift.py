"""Read-back tables against a plan's programs, and the least change that mends them."""

from collections.abc import Iterator, Mapping

from tpuplan.model.address import find_pod
from tpuplan.model.circuit import Changes, Circuit, Pair, Programs, SwitchChange, SwitchKey, Table
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.live_table import LiveTable
from tpuplan.model.plan import Plan, by_pod
from tpuplan.model.problem import refusal
from tpuplan.results.drift import Drift, Finding, Flaw
from tpuplan.text.names import fold
from tpuplan.text.words import listed
from tpuplan.topology.cube import SIDES, SWITCHES

NO_SLICE = "(none)"
_UNDER_WAY = "tuning"


def compare(fleet: Fleet, plan: Plan, live: Mapping[SwitchKey, LiveTable]) -> Drift:
    findings: list[Finding] = []
    changes, unknown, failed, compared = [], [], [], 0
    unplaceable: list[tuple[SwitchKey, str]] = []
    in_pod = by_pod(placed for placed in plan.slices if placed.shape.is_whole_cubes)
    for name, tables in plan.programs.items():
        pod = fleet.pod(name)
        owners = {fold(cube): placed.name for placed in in_pod[name] for cube in placed.held}
        for switch in SWITCHES:
            if pod and switch in pod.switches_down:
                failed.append((name, switch))
            elif (table := live.get((name, switch))) is None:
                unknown.append((name, switch))
            else:
                compared += 1
                unplaceable += [((name, switch), key) for key in table.unplaceable]
                found = [
                    Finding(
                        name,
                        switch,
                        kind,
                        *pair,
                        harmed or _on_ports(pod, switch, pair, owners),
                        table.untuned.get(pair),
                    )
                    for kind, pair, harmed in _flaws(tables[switch], table)
                ]
                findings += found
                changes.append(_mend(name, switch, found))
    mends = tuple(change for change in changes if change.remove or change.add)
    return Drift(
        tuple(findings), mends, compared, tuple(unknown), tuple(failed), tuple(unplaceable)
    )


def as_live(programs: Programs) -> dict[SwitchKey, LiveTable]:
    return {
        (pod, s): LiveTable.of(_pairs(table))
        for pod, tables in programs.items()
        for s, table in tables.items()
    }


def before(programs: Programs, changes: Changes) -> dict[SwitchKey, LiveTable]:
    """The tables from which these changes lead to these programs."""
    tables = as_live(programs)
    for pod, switch, remove, add in changes.switches:
        if (pod, switch) in tables:
            tables[pod, switch] = LiveTable.of(
                tables[pod, switch].pairs - _pairs(add) | _pairs(remove)
            )
    return tables


def _pairs(table: Table) -> frozenset[Pair]:
    return frozenset((north, south) for north, south, _ in table)


def _flaws(wanted: Table, live: LiveTable) -> Iterator[tuple[Flaw, Pair, tuple[str, ...]]]:
    names = {(north, south): name for north, south, name in wanted}
    by_north, by_south = ({pair[end]: name for pair, name in names.items()} for end in (0, 1))
    for pair in sorted(live.pairs | names.keys()):
        if pair not in names:
            needed_by = tuple(
                sorted(set(filter(None, (by_north.get(pair[0]), by_south.get(pair[1])))))
            )
            yield Flaw.CONFLICTING if needed_by else Flaw.STALE, pair, needed_by
        elif pair not in live.pairs:
            yield Flaw.MISSING, pair, (names[pair],)
        elif pair in live.untuned:
            yield Flaw.UNTUNED, pair, (names[pair],)


def _on_ports(
    pod: Pod | None, switch: str, pair: Pair, owners: Mapping[str, str]
) -> tuple[str, ...]:
    """The tori that a stale circuit reaches, through a fibre that they leave unused."""
    fibres = (
        [pod.fibre_on(switch, side, port) for side, port in zip(SIDES, pair, strict=True)]
        if pod
        else []
    )
    return tuple(sorted({owners[fold(f.cube)] for f in fibres if f and fold(f.cube) in owners}))


def _mend(pod: str, switch: str, findings: list[Finding]) -> SwitchChange:
    remove, add = [], []
    contested = [f for f in findings if f.kind is Flaw.CONFLICTING]
    for found in findings:
        if found.kind in (Flaw.STALE, Flaw.CONFLICTING):
            remove.append(Circuit(found.north, found.south, NO_SLICE))
            continue
        circuit = Circuit(found.north, found.south, found.slices[0])
        if found.kind is Flaw.UNTUNED:
            # One that is still tuning, or that a stale circuit blocks, is given its chance first.
            if found.state == _UNDER_WAY or any(
                f.north == found.north or f.south == found.south for f in contested
            ):
                continue
            remove.append(circuit)
        add.append(circuit)
    return SwitchChange(pod, switch, tuple(remove), tuple(add))


def programmed_pods(fleet: Fleet, plan: Plan) -> dict[str, Pod]:
    if not plan.programs:
        names = listed(pod.name for pod in fleet.pods)
        raise refusal("unsupported", f"{names}: managed, with no switch programs; use `export gke`")
    return {name: find_pod(fleet, name) for name in plan.programs}
