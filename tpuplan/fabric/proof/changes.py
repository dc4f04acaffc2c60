"""Whether changes.yaml is whole, and leads to its plan's programs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tpuplan.fabric.digests import changes_seal, plan_digest, tables_digest
from tpuplan.model.circuit import Changes, PodTables
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem
from tpuplan.text.names import fold

_MEND = "restore it from version control, or delete it"


def check_changes(plan: Plan, changes: Changes) -> Iterator[Problem]:
    if changes.to and plan.digest and changes.to != plan.digest:
        faults = ["this leads to another plan"]
    else:
        faults = list(_against_programs(plan, changes)) or list(_against_seal(plan, changes))
    yield from (Problem("stale-changes", f"{fault}; {_MEND}") for fault in faults)


def _against_programs(plan: Plan, changes: Changes) -> Iterator[str]:
    programs = {fold(pod): tables for pod, tables in plan.programs.items()}
    for pod, switch, remove, add in changes.switches:
        table = programs.get(fold(pod), {}).get(switch, ())
        if add == table and not remove:
            continue
        wanted = {(north, south, fold(name)) for north, south, name in table}
        for verb, circuits, belongs in (("adds", add, True), ("removes", remove, False)):
            for north, south, name in circuits:
                if ((north, south, fold(name)) in wanted) != belongs:
                    yield (
                        f"on {pod}/{switch} this {verb} N{north}-S{south} (slice {name}), against "
                        "the switch's program"
                    )


def _against_seal(plan: Plan, changes: Changes) -> Iterator[str]:
    if changes.seal or plan.seal:
        if changes.seal != changes_seal(changes):
            yield "this was cut short or changed after it was written"
    elif plan.digest and _shows_a_cut(plan, changes):
        yield "this was cut short: it lacks circuits that the step to this plan needs"


def _shows_a_cut(plan: Plan, changes: Changes) -> bool:
    """What can be told with no seal, and without refusing a file that is whole.

    A short step may be right, as circuits also come back a few at a time with a mended part. A step
    that only frees slices leaves nothing to check.
    """
    if not changes.has_list:
        return True
    tables = [table for tables in plan.programs.values() for table in tables.values() if table]
    adds = [change.add for change in changes.switches]
    if changes.start is None and adds and not any(change.remove for change in changes.switches):
        # `--fresh` on a folder that had lost its plan.yaml has no start either, and may add less.
        wanted, listed = (
            [circuit for table in part for circuit in table] for part in (tables, adds)
        )
        return len(listed) < len(wanted) and listed == wanted[: len(listed)]
    added = Counter(circuit.slice for table in adds for circuit in table)
    totals = Counter(circuit.slice for table in tables for circuit in table)
    return any(count < totals[name] for name, count in added.items()) and (
        _digest_without(plan, set(added)) == changes.start or _swaps_on_some_switches(plan, changes)
    )


def _digest_without(plan: Plan, names: set[str]) -> str:
    def rest(tables: PodTables) -> PodTables:
        return {s: tuple(c for c in table if c.slice not in names) for s, table in tables.items()}

    pods = [
        replace(p, digest=tables_digest(rest(plan.programs.get(p.name, {})))) for p in plan.pods
    ]
    return plan_digest([placed for placed in plan.slices if placed.name not in names], pods)


def _swaps_on_some_switches(plan: Plan, changes: Changes) -> bool:
    """A slice that gives up a cube for another changes on every switch that holds all of it."""
    listed = {(change.pod, change.switch) for change in changes.switches}
    for placed in plan.slices:
        if placed.name not in changes.stopped or changes.start == "edited":
            continue
        tables = {
            switch: [circuit for circuit in table if circuit.slice == placed.name]
            for switch, table in plan.programs.get(placed.pod, {}).items()
        }
        ports = {port for table in tables.values() for circuit in table for port in circuit[:2]}
        removed = [
            c for change in changes.switches for c in change.remove if c.slice == placed.name
        ]
        if ({c.north for c in removed} & {c.south for c in removed}) - ports and any(
            len(table) == len(placed.cubes) and (placed.pod, switch) not in listed
            for switch, table in tables.items()
        ):
            return True
    return False
