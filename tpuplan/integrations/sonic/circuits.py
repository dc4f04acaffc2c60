"""SONiC-OCS's words for circuits. North is A; south is B. A circuit's key is free text."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit, LiveTable
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted, suggestion

CONFIG, STATUS, LIST = "OCS_CROSS_CONNECT", "OCS_CROSS_CONNECT_TABLE", "OCS_CROSS_CONNECT_LIST"
ID = "cross_connect_id"
DATA = "/restconf/data/sonic-ocs:sonic-ocs"
BULK = "/restconf/operations/sonic-ocs:bulk-update"
# The base MAC address. The hostname would not do: it is `sonic` on every stock image.
MAC = "sonic-device_metadata:mac"
MAC_PATH = (
    "/restconf/data/sonic-device_metadata:sonic-device_metadata/DEVICE_METADATA/localhost/mac"
)
LIT = ("tuned", "connected", "enabled")
# From the most hopeful to the least. `disabled` is either not yet tuned, or a hardware error.
DARK = ("tuning", "disabled", "blocked", "powered_off", "invalid", "failed")
_MAY_LIGHT = ("tuning", "disabled", "absent")
_USUAL_KEY = re.compile(r"([0-9]{1,9})A-([0-9]{1,9})B", re.IGNORECASE)
_PATH = re.compile(r"([0-9]{1,9})A,.*[ ,]([0-9]{1,9})B", re.IGNORECASE)


class CircuitStatus(NamedTuple):
    state: str
    pair: Pair | None = None  # where the status itself gives ports


def free_key(pair: Pair, taken: Collection[str] = ()) -> str:
    """Adding a key that exists does nothing, even with other ports."""
    key = "{}A-{}B".format(*pair)
    return next(k for n in range(len(taken) + 1) if (k := f"{key}-{n}" if n else key) not in taken)


def sides(pair: Pair) -> dict[str, str]:
    return {"a_side": f"{pair[0]}A", "b_side": f"{pair[1]}B"}


def parse_sides(entry: Mapping[str, Any], ports: int) -> Pair:
    ends = []
    for key, letter in (("a_side", "A"), ("b_side", "B")):
        match = re.fullmatch(rf"([0-9]{{1,9}}){letter}", str(entry.get(key)).strip(), re.IGNORECASE)
        if not match or not 1 <= int(match[1]) <= ports:
            message = (
                f"`{key}` is {quoted(entry.get(key))}; it must be from 1{letter} to {ports}{letter}"
            )
            raise BadValue("port-range", message)
        ends.append(int(match[1]))
    return ends[0], ends[1]


def parse_status(entry: Mapping[str, Any]) -> CircuitStatus | None:
    """Of either dialect: one state for the circuit, or one for each side."""
    keys = ("status", "a_side_status", "b_side_status")
    states = [str(entry[key]).strip().lower().replace("-", "_") for key in keys if key in entry]
    for state in states:
        if state not in LIT + DARK:
            mend = suggestion(state, LIT + DARK)
            raise BadValue("bad-value", f"unknown state {quoted(state)}; {mend}")
    path = entry.get("physical_path") or ""
    found = _PATH.fullmatch(
        (", ".join(map(str, path)) if isinstance(path, list) else str(path)).strip()
    )
    pair = (int(found[1]), int(found[2])) if found else None
    return CircuitStatus(max(states, key=(LIT + DARK).index), pair) if states else None


def joined(
    config: Mapping[str, Pair] | None, status: Mapping[str, CircuitStatus] | None
) -> LiveTable:
    """One table from the two. Where one of them was not read, it is taken to agree."""
    circuits = []
    for key in {**(config or {}), **(status or {})}:
        known = (status or {}).get(key) or CircuitStatus("enabled" if status is None else "absent")
        usual = _USUAL_KEY.fullmatch(key)
        # A key that is added again keeps its old ports in the hardware, so the status knows best.
        pair = known.pair or (config or {}).get(key) or (usual and (int(usual[1]), int(usual[2])))
        dark = None if known.state in LIT else known.state
        is_configured = config is None or key in config
        circuits.append(
            LiveCircuit(pair, key, dark, dark in _MAY_LIGHT, is_configured, dark == "absent")
        )
    return LiveTable(tuple(sorted(circuits, key=lambda c: (c.pair or (0, 0), c.key))))
