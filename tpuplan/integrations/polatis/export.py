"""A Polatis switch's table, and the requests that change it."""

import json
import shlex

from tpuplan.integrations.polatis.read_back import PAIR, PATH, as_text, entry_of
from tpuplan.integrations.scripts import assumption, script
from tpuplan.model.circuit import SwitchChange, Table
from tpuplan.model.live_table import LiveTable

_CALL = 'curl --fail --silent --show-error --netrc -H "Content-Type: application/yang-data+json"'


def table_text(table: Table, ports: int) -> str:
    return as_text((circuit[:2] for circuit in table), ports)


def commands_text(
    change: SwitchChange, assumed: LiveTable, source: str, ports: int, dialect: str | None
) -> str:
    held = (f"{north}>{ports + south}" for north, south in sorted(assumed.pairs))
    # A POST makes exactly one pair. PUT is reported to replace the whole table.
    bodies = (json.dumps({PAIR: [entry_of(circuit[:2], ports)]}) for circuit in change.add)
    commands = [
        f'table="${{1:?give the address of the switch, such as http://HOST:8008}}{PATH}"',
        f'call() {{ {_CALL} "$@"; }}',
        *(f'call -X DELETE "$table/pair={north}"' for north, _, _ in change.remove),
        *(f'call -X POST "$table" --data {shlex.quote(body)}' for body in bodies),
    ]
    return script(assumption(change.pod, change.switch, assumed, source, held), commands)
