"""SONiC's RESTCONF calls, on an emulated switch."""

from typing import Any
from urllib.parse import unquote

from tpuplan.integrations.emulator.device import Answer, Device, Lie
from tpuplan.integrations.sonic.circuits import (
    BULK,
    CONFIG,
    DATA,
    ID,
    LIST,
    MAC,
    MAC_PATH,
    STATUS,
    parse_sides,
    sides,
)


def answer(device: Device, method: str, path: str, body: Any, accept: str) -> Answer | None:
    """None for a call that is not SONiC's."""
    if (method, path) == ("GET", MAC_PATH) and device.identity:
        return Answer(200, {MAC: device.identity})
    if (method, path) == ("GET", f"{DATA}/{CONFIG}"):
        config = {} if device.lie is Lie.EMPTY else device.config
        return _table(CONFIG, [{ID: key, **sides(pair)} for key, pair in config.items()])
    if (method, path) == ("GET", f"{DATA}/{STATUS}"):
        lie = device.end_reading()
        keys = () if lie in (Lie.NO_STATUS, Lie.EMPTY) else device.paths
        states = {key: "failed" if lie else _status(device, key) for key in keys}
        return _table(STATUS, [{ID: key, "status": state} for key, state in states.items()])
    if (method, path) == ("PATCH", f"{DATA}/{CONFIG}"):
        _add(device, body[f"sonic-ocs:{CONFIG}"][LIST])
        return Answer(204)
    if method == "DELETE" and path.startswith(prefix := f"{DATA}/{CONFIG}/{LIST}="):
        device.delete(unquote(path.removeprefix(prefix)))
        return Answer(204)
    if (method, path) == ("POST", BULK):
        asked = body["sonic-ocs:input"]
        deleted = sum(map(device.delete, asked.get("delete", ())))
        _add(device, asked.get("add", ()))
        counts = {"deleted_count": deleted, "added_count": len(asked.get("add", ()))}
        return Answer(200, {"sonic-ocs:output": counts | {"failed_keys": []}})
    return None


def _table(name: str, entries: list[dict[str, str]]) -> Answer:
    return Answer(200, {f"sonic-ocs:{name}": {LIST: entries}} if entries else {})


def _status(device: Device, key: str) -> str:
    if not device.paths[key].is_valid:
        return "invalid"
    return "enabled" if device.is_lit(key) else "disabled"


def _add(device: Device, entries: Any) -> None:
    device.add({str(entry[ID]): parse_sides(entry, device.ports) for entry in entries})
