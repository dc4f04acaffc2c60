"""Whether changes.yaml is whole, and leads to its plan's programs."""

from collections.abc import Iterator

from tpuplan.fabric.digests import changes_seal
from tpuplan.model.circuit import Changes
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
    if (changes.seal or plan.seal) and changes.seal != changes_seal(changes):
        yield "this was cut short or changed after it was written"
