"""Whether changes.yaml is whole, and leads to its plan's programs."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from tpuplan.fabric.digests import changes_seal, plan_digest, tables_digest
from tpuplan.model.circuit import Changes, Circuit, PodTables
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
    if changes.seal and not plan.seal:
        message = "plan.yaml has lost the seal that it was written with; restore it"
        yield Problem("edited", f"{message} from version control")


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
    """What can be told with no seal. A step that only frees slices leaves nothing to check."""
    if not changes.has_list:
        return True
    added = Counter(circuit.slice for change in changes.switches for circuit in change.add)
    tables = [table for tables in plan.programs.values() for table in tables.values() if table]
    wanted = Counter(circuit.slice for table in tables for circuit in table)
    is_partial = any(count < wanted[name] for name, count in added.items())
    if changes.start is None and not any(change.remove for change in changes.switches):
        # `--fresh` on a folder that had lost its plan.yaml also has no start, and may keep slices.
        adds = [change.add for change in changes.switches]
        return is_partial or (0 < len(adds) < len(tables) and adds == tables[: len(adds)])
    # Circuits also come back a few at a time, with a mended link or switch.
    return is_partial and (
        _digest_without(plan, set(added)) == changes.start or _lacks_a_spare(plan, changes)
    )


def _digest_without(plan: Plan, names: set[str]) -> str:
    def rest(tables: PodTables) -> PodTables:
        return {s: tuple(c for c in table if c.slice not in names) for s, table in tables.items()}

    pods = [
        replace(p, digest=tables_digest(rest(plan.programs.get(p.name, {})))) for p in plan.pods
    ]
    return plan_digest([placed for placed in plan.slices if placed.name not in names], pods)


def _lacks_a_spare(plan: Plan, changes: Changes) -> bool:
    """A cube that takes another's place is new on every switch, and not just on some."""
    added = {(change.pod, change.switch): set(change.add) for change in changes.switches}
    spares: set[tuple[str, int, str]] = set()
    for pod, _, remove, add in changes.switches:
        was, now = ({(c.north, c.slice) for c in table} for table in (remove, add))
        left = {name for _, name in was - now}.intersection(changes.stopped)
        spares |= {(pod, port, name) for port, name in now - was if name in left}

    def is_spare(pod: str, circuit: Circuit) -> bool:
        return (pod, circuit.north, circuit.slice) in spares

    return any(
        is_spare(pod, circuit) and circuit not in added.get((pod, switch), ())
        for pod in {pod for pod, *_ in spares}
        for switch, table in plan.programs.get(pod, {}).items()
        for circuit in table
    )
