"""Polatis RESTCONF. On a switch of N ports a side, north n is ingress n, and south s is N + s."""

import json
import re
import shlex

from tpuplan.files.reading.json_file import JsonFile
from tpuplan.integrations.scripts import assumption, script
from tpuplan.model.circuit import LiveTable, SwitchChange, Table

TABLE = "optical-switch:cross-connects"
_CALL = 'curl --fail --silent --show-error --netrc -H "Content-Type: application/yang-data+json"'


def _pairs(table: Table, ports: int) -> list[dict[str, int]]:
    return [{"ingress": north, "egress": ports + south} for north, south, _ in table]


def table_text(table: Table, ports: int) -> str:
    return json.dumps({TABLE: {"pair": _pairs(table, ports)}}, indent=2) + "\n"


def commands_text(change: SwitchChange, assumed: LiveTable, source: str, ports: int) -> str:
    held = (f"{north}>{ports + south}" for north, south in sorted(assumed.pairs))
    commands = [
        f'table="${{1:?give the address of the switch, such as http://HOST:8008}}/api/data/{TABLE}"',
        f'call() {{ {_CALL} "$@"; }}',
        *(f'call -X DELETE "$table/pair={north}"' for north, _, _ in change.remove),
    ]
    if change.add:  # not PUT, which is reported to replace the whole table
        body = json.dumps({"optical-switch:pair": _pairs(change.add, ports)})
        commands.append(f'call -X POST "$table" --data {shlex.quote(body)}')
    return script(assumption(change.pod, change.switch, assumed, source, held), commands)


def read_json(file: JsonFile, ports: int) -> LiveTable:
    table = file.data[TABLE]
    entries = table.get("pair", []) if isinstance(table, dict) else None
    if not isinstance(entries, list):
        file.report((TABLE, "pair"), "bad-type", f"{TABLE} must hold a list named `pair`")
        entries = []
    pairs = set()
    for index, entry in enumerate(entries):
        ends = [
            str(entry.get(key)) if isinstance(entry, dict) else "" for key in ("ingress", "egress")
        ]
        north, south = (int(end) if re.fullmatch("[0-9]{1,9}", end) else 0 for end in ends)
        if 1 <= north <= ports < south <= 2 * ports:
            pairs.add((north, south - ports))
        else:
            message = (
                f"a pair needs an ingress from 1 to {ports} and an egress from {ports + 1} to "
                f"{2 * ports}; if the switch has another size, set the pod's `ports`"
            )
            file.report((TABLE, "pair", index), "port-range", message)
    return LiveTable(frozenset(pairs))
