"""The way from one set of switch tables to another."""

from tpuplan.model.circuit import Programs, SwitchChange, Table
from tpuplan.text.names import fold, natural
from tpuplan.topology.cube import SWITCHES


def difference(old: Programs, new: Programs) -> tuple[SwitchChange, ...]:
    before = {fold(pod): tables for pod, tables in old.items()}
    after = {fold(pod): tables for pod, tables in new.items()}
    pods = {fold(pod): pod for pod in (*old, *new)}
    changes = []
    for key in sorted(pods, key=natural):
        old_tables, new_tables = before.get(key, {}), after.get(key, {})
        for switch in SWITCHES:
            was, now = old_tables.get(switch, ()), new_tables.get(switch, ())
            if was != now:
                changes.append(SwitchChange(pods[key], switch, _minus(was, now), _minus(now, was)))
    return tuple(change for change in changes if change.remove or change.add)


def _minus(table: Table, other: Table) -> Table:
    if not other:
        return table
    return tuple(sorted(set(table).difference(other)))
