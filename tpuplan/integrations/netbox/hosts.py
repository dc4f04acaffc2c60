"""Which of a rack's devices are a cube's hosts, and in what order. Roles are each site's own."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from tpuplan.integrations.netbox.export import DeviceRow
from tpuplan.text.names import fold, natural
from tpuplan.topology.cube import CUBE_HOSTS

_NO_HOST = re.compile(
    r"(?<![a-z])(switch(es)?|sw|tor|leaf|spine|router|firewall|ocs|network|pdu|power|ups|patch"
    r"|panel|console|kvm|cdu|cooling|blank(ing)?|cable|storage|bmc|mgmt|management)(?![a-z])"
)
_TPU = re.compile(r"(?<![a-z])tpu")
# What may set sixteen hosts apart from a rack's other servers.
_TRAITS: tuple[Callable[[DeviceRow], object], ...] = (
    lambda device: fold(device["role"]),
    lambda device: fold(device["type"]),
    lambda device: re.sub("[0-9]+", "", fold(device["host"])),
    lambda device: bool(device["position"]),
)


def kind_of(device: DeviceRow) -> tuple[str, str]:
    return fold(device["site"]), fold(device["role"] or device["type"])


def likely_hosts(
    devices: Sequence[DeviceRow], known: Collection[DeviceRow], roles: Collection[str]
) -> tuple[set[DeviceRow], set[DeviceRow]]:
    """The devices that may be hosts, and those of them that something marks as a TPU's."""
    if roles:
        chosen = {d for d in devices if d in known or kind_of(d)[1] in map(fold, roles)}
        return chosen, chosen
    servers = [
        d
        for d in devices
        if d in known or not _NO_HOST.search(fold(d["role"] or f"{d['type']} {d['host']}"))
    ]
    kinds = {
        kind_of(d)
        for d in servers
        if d in known or _TPU.search(fold(f"{d['role']} {d['type']} {d['host']}"))
    }
    sites = {site for site, _ in kinds}
    marked = {device for device in servers if kind_of(device) in kinds}
    return marked | {device for device in servers if kind_of(device)[0] not in sites}, marked


def narrowed(devices: list[DeviceRow], known: Collection[DeviceRow]) -> list[DeviceRow]:
    """Sixteen that are alike, if there are more; otherwise all but the plain misfits."""
    for trait in _TRAITS if len(devices) > CUBE_HOSTS else ():
        groups = defaultdict(list)
        for device in devices:
            groups[trait(device)].append(device)
        full = [group for group in groups.values() if len(group) == CUBE_HOSTS]
        if len(full) == 1 and all(d in full[0] for d in devices if d in known):
            return full[0]
    return [d for d in devices if d in known or not _is_misfit(d, devices)]


def _is_misfit(device: DeviceRow, rack: Sequence[DeviceRow]) -> bool:
    """A switch that shares the hosts' role, and could fill the place of a missing one."""
    if not (word := _NO_HOST.search(fold(f"{device['type']} {device['host']}"))):
        return False
    # A word that most of the rack has is part of the site's naming.
    return 2 * sum(word[0] in fold(d["type"] + d["host"]) for d in rack) <= len(rack)


def in_order(
    devices: Sequence[DeviceRow], units: Mapping[DeviceRow, float]
) -> list[DeviceRow] | None:
    """From the bottom of the rack up. Names place those with no unit; None if nothing does."""
    by_name = sorted(devices, key=lambda device: natural(device["host"]))
    racked = sorted((device for device in by_name if device in units), key=units.__getitem__)
    if len(racked) == len(devices):
        return racked
    if not all(device["host"] for device in devices):
        return None
    for order in (by_name, by_name[::-1]):
        if [device for device in order if device in units] == racked:
            return order
    return racked + [device for device in by_name if device not in units]
