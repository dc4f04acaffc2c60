"""Polatis's RESTCONF calls, on an emulated switch."""

from typing import Any

from tpuplan.integrations.emulator.device import Answer, Device, Lie
from tpuplan.integrations.polatis.ports import CONFIG, POWER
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
    """None for a call that is not Polatis's. It has a power monitor on every egress port."""
    if (method, path) == ("GET", PRODUCT_PATH) and device.identity:
        return Answer(200, {PRODUCT: {"manufacturer": "tpuplan", SERIAL: device.identity}})
    if method == "DELETE" and path.startswith(f"{PATH}/pair="):
        ingress = int(path.rpartition("=")[2])
        keys = [key for key, pair in device.config.items() if pair[0] == ingress]
        return Answer(204 if [_delete(device, key) for key in keys] else 404)
    if (method, path) == ("GET", f"/api/data/{POWER}"):
        return _power(device)
    if (method, path) == ("GET", f"/api/data/{CONFIG}"):
        ports = [{"port-id": n + 1, "status": "enabled"} for n in range(2 * device.ports)]
        return Answer(200, {CONFIG: {"port": ports}})
    if path != PATH:
        return None
    if method == "GET":
        is_hidden = device.lie is Lie.EMPTY and device.end_reading()
        entries = [] if is_hidden else [entry_of(p, device.ports) for p in device.config.values()]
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
        device.add({str(pair): pair})
        return Answer(201)
    if method == "PATCH":  # the other trap: it takes ports from live pairs
        for pair in [parse_pair(entry, device.ports) for entry in body[TABLE]["pair"]]:
            for key in set(device.users_of(pair)) - {str(pair)}:
                _delete(device, key)
            device.add({str(pair): pair})
        return Answer(204)
    return Answer(405)


def _power(device: Device) -> Answer:
    if (lie := device.end_reading()) is Lie.NO_STATUS:
        return Answer(503)
    lit = {path.pair[1] for key, path in device.paths.items() if not lie and device.is_lit(key)}
    ports = [
        {"port-id": device.ports + south, "power": "-2.50" if south in lit else "-48.00"}
        for south in range(1, device.ports + 1)
    ]
    return Answer(200, {POWER: {"port": ports}})


def _delete(device: Device, key: str) -> bool:
    device.paths.pop(key, None)
    return device.delete(key)
