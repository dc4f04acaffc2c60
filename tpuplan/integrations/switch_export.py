"""The tables and commands of every switch, in one vendor's form."""

from tpuplan.fabric import drift
from tpuplan.fabric.drift import programmed_pods
from tpuplan.integrations.polatis import export as polatis
from tpuplan.integrations.sonic import export as sonic
from tpuplan.model.circuit import SwitchKey
from tpuplan.model.fleet import Fleet
from tpuplan.model.live_table import LiveTable
from tpuplan.model.plan import Plan
from tpuplan.results.export import Export
from tpuplan.text.words import listed, quoted

SWITCH_TARGETS = {"sonic": sonic, "polatis": polatis}


def switch_files(
    target: str,
    fleet: Fleet,
    plan: Plan,
    assumed: tuple[dict[SwitchKey, LiveTable], str],
    dialect: str | None,
) -> Export:
    writer, (tables, source) = SWITCH_TARGETS[target], assumed
    ports = {name: pod.generation.ports for name, pod in programmed_pods(fleet, plan).items()}
    found = drift.compare(fleet, plan, tables)
    files = {
        f"{pod}/{switch}.json": writer.table_text(table, ports[pod])
        for pod, programs in plan.programs.items()
        for switch, table in programs.items()
    }
    for change in found.changes:
        text = writer.commands_text(
            change, tables[change.pod, change.switch], source, ports[change.pod], dialect
        )
        files[f"{change.pod}/{change.switch}.sh"] = text
    notes = [f"Switches with commands: {len(found.changes):,}. They assume {source}."]
    for keys, why in (
        (found.failed, "failed"),
        (found.unknown, "not read from --from, and so unknown"),
    ):
        if keys:
            notes.append(f"No commands for {listed(map('/'.join, keys))}: {why}.")
    if managed := [pod.name for pod in fleet.pods if pod.managed]:
        notes.append(f"No tables for {listed(managed)}: managed.")
    notes += [
        f"{'/'.join(switch)} has {quoted(key)} in its status, on unknown ports; remove it by hand."
        for switch, key in found.unplaceable
    ]
    skipped = [("/".join(key), "failed") for key in found.failed]
    skipped += [("/".join(key), "unknown") for key in found.unknown]
    return Export(files, tuple(notes), tuple(skipped))
