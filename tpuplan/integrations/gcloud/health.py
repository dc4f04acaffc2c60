"""What one sub-block's counts and states say of its cube. The counts are hosts."""

import re
from collections.abc import Mapping

from tpuplan.model.fleet import State
from tpuplan.model.observation import SeenCube
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import counted, quoted, suggestion
from tpuplan.topology.cube import CUBE_HOSTS

HOLDER = "in-use"
_STATUSES = {
    "READY": State.READY,  # its hosts are allocated, which says nothing of their health
    "CREATING": State.INSTALLING,
    "DELETING": State.DRAINING,
    "INVALID": State.CORDONED,
}
_HEALTH = ("HEALTHY", "DEGRADED", "UNHEALTHY", "HEALTH_STATUS_UNSPECIFIED")
_IN_USE = "inusecount", "inusehostcount"
_MAINTENANCE = ("maintenanceongoingcount", "subblockinframaintenanceongoingcount")


def read_health(cube: SeenCube, fields: Mapping[str, str], *, is_new: bool) -> list[str]:
    """Fills in the cube, and gives the readings that are ours and not the format's."""
    readings = _read_faults(cube, fields, is_new)
    count, uses = _number(fields, "count"), [_number(fields, name) for name in _IN_USE]
    if count is not None and count > CUBE_HOSTS:
        message = f"this has {count} hosts and a cube has {CUBE_HOSTS}; list TPU sub-blocks"
        raise BadValue("bad-hosts", message)
    if any(uses):
        cube.held_by = HOLDER
    elif 0 not in uses:
        cube.kept_keys.add("held_by")
        cube.held_by = HOLDER if is_new else None
        readings.append("No `inUseCount`, so left as before, or held if new")
    status = fields.get("status", "READY").upper()
    if status not in _STATUSES:
        mend = suggestion(status, _STATUSES)
        raise BadValue("bad-value", f"unknown status {quoted(fields['status'])}; {mend}")
    if not fields.keys() >= {"status", "count", _MAINTENANCE[0]}:
        cube.kept_keys.add("state")
        readings += ["Not opened if closed, without `status`, `count` and maintenance"] * (
            not is_new
        )
    causes = {
        f"its status is {status}": _STATUSES[status],
        f"it has fewer than {CUBE_HOSTS} hosts": count not in (None, CUBE_HOSTS) and State.CORDONED,
        "maintenance is going on": any(_number(fields, k) for k in _MAINTENANCE) and State.CORDONED,
    }
    for cause, state in causes.items():
        if state and state is not State.READY:
            cube.close(state)
            readings.append(f"Taken as {state}, as {cause}")
    return readings


def _read_faults(cube: SeenCube, fields: Mapping[str, str], is_new: bool) -> list[str]:
    health = fields.get("healthstatus", _HEALTH[-1]).upper()
    if health not in _HEALTH:
        mend = suggestion(health, _HEALTH[:2])
        raise BadValue("bad-value", f"unknown health {quoted(fields['healthstatus'])}; {mend}")
    dead, optics = _number(fields, "degradedhostcount"), _number(fields, "degradedinfracount")
    count, healthy = _number(fields, "count"), _number(fields, "healthyhostcount")
    if dead is None and healthy is not None and optics is None:
        dead = max((count or CUBE_HOSTS) - healthy, 0)
    cube.degraded = bool(optics)
    if optics is None and health != "HEALTHY":
        cube.kept_keys.add("degraded")
    if dead or health == "UNHEALTHY":
        cube.fault(None, counted(dead, "degraded host") if dead else "unhealthy")
        return ["Taken as failed, as a host is degraded and nothing says which"]
    if dead == 0 and (optics or health == "DEGRADED"):
        cube.degraded = True
        return ["Taken as degraded, as only the optics are"]
    if health == "HEALTHY" or (dead == 0 and "healthstatus" not in fields):
        return []
    cube.health_is_unknown()
    cube.kept_keys.add("state")
    if optics:
        return ["Taken as degraded, as the optics are; hosts are left as before"]
    if health == "DEGRADED" or is_new:
        cube.close(State.CORDONED)
    if health == "DEGRADED":
        return ["Taken as cordoned, as no count says whether a host or the optics are degraded"]
    return ["No health is given, so left as before, or cordoned if new"]


def _number(fields: Mapping[str, str], name: str) -> int | None:
    if name not in fields:
        return None
    is_number = re.fullmatch(r"[0-9]{1,9}([.,][0-9]{1,2})?([eE]\+?0?[0-9])?", fields[name])
    if not is_number or (number := float(fields[name].replace(",", "."))) % 1:
        message = f"{quoted(fields[name])} is not a count; write a whole number from 0 up"
        raise BadValue("bad-type", message)
    return int(number)
