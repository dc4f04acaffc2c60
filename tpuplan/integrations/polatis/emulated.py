"""Polatis's RESTCONF calls, on an emulated switch."""

from typing import Any

from tpuplan.integrations.emulator.device import Answer, Device
from tpuplan.integrations.polatis.read_back import (
    PAIR,
    PATH,
    PRODUCT,
    PRODUCT_PATH,
    SERIAL,
    TABLE,
    entry_of,
    parse_pair,
)

_XML = '<cross-connects xmlns="http://www.polatis.com/yang/optical-switch">{}</cross-connects>'
_XML_PAIR = "<pair><ingress>{ingress}</ingress><egress>{egress}</egress></pair>"


def answer(device: Device, method: str, path: str, body: Any, accept: str) -> Answer | None:
    """None for a call that is not Polatis's. A pair is listed only once it has tuned."""
    if (method, path) == ("GET", PRODUCT_PATH) and device.identity:
        return Answer(200, {PRODUCT: {"manufacturer": "tpuplan", SERIAL: device.identity}})
    if method == "DELETE" and path.startswith(f"{PATH}/pair="):
        ingress = int(path.rpartition("=")[2])
        keys = [key for key, pair in device.config.items() if pair[0] == ingress]
        return Answer(204 if [_delete(device, key) for key in keys] else 404)
    if path != PATH:
        return None
    if method == "GET":
        paths = {} if device.end_reading() else device.paths  # it can only lie by leaving out
        entries = [entry_of(p.pair, device.ports) for k, p in paths.items() if device.is_lit(k)]
        if entries and "json" not in accept:
            return Answer(200, _XML.format("".join(_XML_PAIR.format(**entry) for entry in entries)))
        return Answer(200, {TABLE: {"pair": entries}} if entries else "")
    if method == "PUT":  # the trap: it replaces the whole table
        pairs = [parse_pair(entry, device.ports) for entry in body[TABLE]["pair"]]
        device.reboot()
        device.add({str(pair): pair for pair in pairs})
        return Answer(204)
    if method == "POST":
        (pair,) = (parse_pair(entry, device.ports) for entry in body[PAIR])
        if device.users_of(pair):
            return Answer(409)
        if not device.is_stuck(pair):
            device.add({str(pair): pair})
        return Answer(201)
    return Answer(405)


def _delete(device: Device, key: str) -> bool:
    device.paths.pop(key, None)
    return device.delete(key)
