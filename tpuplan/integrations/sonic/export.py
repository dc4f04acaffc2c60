"""A SONiC switch's table, and the commands that change it, in either dialect."""

import json
import shlex
from collections.abc import Iterator

from tpuplan.integrations.scripts import assumption, script
from tpuplan.integrations.sonic.circuits import CONFIG, free_key, sides
from tpuplan.model.circuit import Pair, SwitchChange, Table
from tpuplan.model.live_table import LiveTable
from tpuplan.text.words import quoted

_ADDS_A_CALL = 16


def table_text(table: Table, ports: int) -> str:
    entries = {free_key(circuit[:2]): sides(circuit[:2]) for circuit in table}
    return json.dumps({CONFIG: entries}, indent=2) + "\n"


def commands_text(
    change: SwitchChange, assumed: LiveTable, source: str, ports: int, dialect: str | None
) -> str:
    held = map(free_key, sorted(assumed.pairs))
    title, *table = assumption(change.pod, change.switch, assumed, source, held)
    return script(
        [title, "Run it as root.", *table],
        _commands(change, assumed, is_design=dialect == "design"),
    )


def _commands(change: SwitchChange, assumed: LiveTable, *, is_design: bool) -> Iterator[str]:
    config = "config ocs-cross-connect" if is_design else "config ocs cross-connect"

    def add(key: str, pair: Pair) -> str:
        if is_design:
            return f"{config} add {_word(key, f'--a-side {pair[0]}A --b-side {pair[1]}B')}"
        return f"{config} add {free_key(pair)} safe"

    keys = {circuit.key for circuit in assumed.circuits}
    for pair in (circuit[:2] for circuit in change.remove):
        for circuit in assumed.on([pair]):
            key = circuit.key or free_key(pair)
            if not is_design and not circuit.is_configured and key != free_key(pair):
                yield _by_hand(key, "is only in the status; add and delete it over RESTCONF")
                continue
            if not is_design and "," in key:
                yield _by_hand(key, "would be read as several keys; delete it over RESTCONF")
                continue
            if not circuit.is_configured:  # it goes only after it is added and deleted again
                yield add(key, pair)
            yield f"{config} delete {_word(key)}"
            keys.discard(key)
    pairs = [circuit[:2] for circuit in change.add]
    if is_design:
        yield from (add(free_key(pair, keys), pair) for pair in pairs)
        return
    for at in range(0, len(pairs), _ADDS_A_CALL):
        # Any other mode takes ports away from live circuits, or clears the switch.
        yield f"{config} add {','.join(map(free_key, pairs[at : at + _ADDS_A_CALL]))} safe"


def _by_hand(key: str, fault: str) -> str:
    """This dialect cannot say it, and nothing may be added while the circuit stays."""
    return f"echo {shlex.quote(f'{quoted(key)} {fault}')} >&2; exit 1"


def _word(key: str, options: str = "") -> str:
    """A key is free text, and must be read as neither shell nor an option."""
    words = (
        [options, "--", shlex.quote(key)] if key.startswith("-") else [shlex.quote(key), options]
    )
    return " ".join(filter(None, words))
