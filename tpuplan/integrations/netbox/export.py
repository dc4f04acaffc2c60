"""NetBox's export of devices: how to tell it from our own sheet, and its rows."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice

from tpuplan.model.fleet import State
from tpuplan.model.host_index import HostIndex
from tpuplan.model.problem import TpuplanError
from tpuplan.reading.sheet import Row, Sheet
from tpuplan.reading.text_stream import TextStream
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import quoted, suggestion

# Each field's headings, the best first: those of the device table, those of the export before
# version 3 and of the bulk import, those of a flattened API answer, and custom fields.
_HEADINGS = {
    "host": "name devicename device hostname host",
    "state": "status statusvalue statuslabel state",
    "cube": "cube cfcube rack rackname",
    "position": "positionu position rackposition rackunit uposition unit u",
    "role": "role devicerole rolename devicerolename roleslug",
    "type": "type devicetype modelname devicetypemodel model",
    "site": "site sitename",
    "location": "location locationname rackgroup rackgroupname",
    "note": "description comments",
    "pod": "pod cfpod",
    "port": "ocsport cfocsport port cfport",
    "generation": "generation cfgeneration",
}
_PROBED = ["name", "status", "rack", "cube", "rackname", "role", "site"]
_ONLY_NETBOX = {"positionu", "rackface", "devicerole", "vcposition", "rackgroupname"}
_LIKE_NETBOX = {"role", "site", "tenant", "manufacturer", "devicetype", "face", "type"}
_ONLY_OURS = {"host", "hostname", "node", "nodename", "heldby", "slot", "hostnumber", "part"}
_ALSO_OURS = {"cube", "cubename", "state", "health", "port", "ocsport", "pod", "generation"}
# None is a failure.
_STATUSES = {
    "active": State.READY,
    "offline": None,
    "failed": None,
    "planned": State.INSTALLING,
    "staged": State.INSTALLING,
    "inventory": State.INSTALLING,
    "decommissioning": State.DRAINING,
}
_UNIT = re.compile(r"[uU]? ?([0-9]{1,4}(?:[.,][0-9]+)?(?:[eE]\+?0?[0-2])?) ?[uU]?")
_NOTHING = ("", "\u2014", "-", "none", "unnamed device")


@dataclass(frozen=True, eq=False)
class DeviceRow:
    row: Row

    def __getitem__(self, field: str) -> str:
        text = " ".join(self.row.cells.get(field, "").split())
        return "" if text.lower() in _NOTHING else text


def open_export(
    stream: TextStream, chosen: Mapping[str, str], hosts: HostIndex, *, is_known: bool
) -> Sheet | None:
    """The sheet, with our names for its columns; None if it is not NetBox's."""
    asked = {"name": chosen["host"]} if "host" in chosen else {}
    try:
        sheet = Sheet(stream, dict.fromkeys(_PROBED, ""), [_PROBED], chosen=asked)
        sample = [DeviceRow(row) for row in islice(sheet.rows(), 200)]
    except TpuplanError:
        if not is_known:
            return None
        return Sheet(stream, dict.fromkeys(_HEADINGS, ""), [["host", "cube"]], chosen=chosen)
    headings = {_plain(heading): heading for heading in reversed(sheet.headings)}
    if not (is_known or _is_netbox(set(headings), sample, hosts, chosen)):
        return None
    taken = set(map(_plain, chosen.values()))
    found = {
        field: headings[names[0]]
        for field, text in _HEADINGS.items()
        if (names := [name for name in text.split() if name in headings and name not in taken])
    }
    # A sheet takes what is in brackets for a unit, and so this column for a second `Position`.
    if "positiondevicebay" in headings.keys() - taken:
        found["bay"] = headings["positiondevicebay"]
    # All the fields are given only for the sheet to list, when it refuses an unknown one.
    fields = list(_HEADINGS) if chosen.keys() - _HEADINGS.keys() else [*found, *chosen]
    return Sheet(stream, dict.fromkeys(fields, ""), [["host", "cube"]], chosen={**found, **chosen})


def _is_netbox(
    headings: set[str], sample: list[DeviceRow], hosts: HostIndex, chosen: Mapping[str, str]
) -> bool:
    """A sheet of our own may have a `name` or a `site` too, and then its rows tell."""
    if headings & _ONLY_NETBOX:
        return True
    marks = len(headings & _LIKE_NETBOX)
    has_ours = bool(chosen or headings & _ALSO_OURS)
    has_names = "name" in headings or "host" in chosen
    if not has_names or headings & _ONLY_OURS or (has_ours and marks < 2):
        return False
    racks = {device["rack"] or device["cube"] for device in sample} - {""}
    if len(racks) == len(sample) > 0 and (has_ours or marks < 3):  # a row a rack
        return any(hosts.find(device["name"]) for device in sample)
    statuses = [status for device in sample if (status := device["status"].lower())]
    return 2 * sum(status in _STATUSES for status in statuses) >= len(statuses)


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def parse_status(text: str) -> State | None:
    if not text:
        message = "this host has no status; if the export was cut short, save it again"
        raise BadValue("missing-key", message)
    if text.lower() not in _STATUSES:
        mend = suggestion(text, [status.title() for status in _STATUSES])
        raise BadValue("bad-value", f"unknown status {quoted(text)}; {mend}")
    return _STATUSES[text.lower()]


def parse_unit(text: str) -> float:
    if not (match := _UNIT.fullmatch(text)):
        raise BadValue("bad-type", f"{quoted(text)} is not a rack unit; write one like 12 or 12.5")
    return float(match[1].replace(",", "."))
