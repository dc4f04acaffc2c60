"""What a Polatis switch may say of its ports: the light that leaves each, and which are off."""

import json
from typing import Any
from xml.etree.ElementTree import ParseError

from defusedxml.ElementTree import fromstring

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.restconf import Endpoint, Rejected
from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit

POWER, CONFIG = "optical-switch:opm-power", "optical-switch:port-config"
_DARK_DBM = -30  # far below what a receiver needs, and above what a dark monitor reads


class _Unanswered(Exception):
    pass


class PortReader:
    def __init__(self, endpoint: Endpoint, ports: int) -> None:
        self.endpoint, self.ports = endpoint, ports
        self._lacks: set[str] = set()  # the tables that this switch does not have

    def circuits(self, pairs: list[Pair]) -> list[LiveCircuit]:
        """A pair of which the switch has no way to tell more counts as lit."""
        try:
            levels = self._read(POWER, "power") if pairs else {}
            power = {pair: _dbm(levels.get(self.ports + pair[1])) for pair in pairs}
            is_all_lit = all(dbm is not None and dbm >= _DARK_DBM for dbm in power.values())
            statuses = {} if is_all_lit else self._read(CONFIG, "status")
        except _Unanswered:
            return [LiveCircuit(p, "", "not measured", True, is_unreported=True) for p in pairs]
        return [self._circuit(pair, power[pair], statuses) for pair in pairs]

    def _circuit(self, pair: Pair, dbm: float | None, statuses: dict[int, str]) -> LiveCircuit:
        if dbm is not None and dbm >= _DARK_DBM:
            return LiveCircuit(pair)
        for port in (pair[0], self.ports + pair[1]):
            if statuses.get(port) in ("disabled", "failed"):
                return LiveCircuit(pair, dark=f"on the {statuses[port]} port {port}")
        if dbm is None:
            return LiveCircuit(pair)
        return LiveCircuit(pair, dark=f"dark, below {_DARK_DBM} dBm", may_light=True)

    def _read(self, table: str, leaf: str) -> dict[int, str]:
        if table in self._lacks:
            return {}
        try:
            entries = _entries(self.endpoint.call("GET", f"/api/data/{table}").strip(), table)
            return {int(e["port-id"]): str(e[leaf]).strip().lower() for e in entries if leaf in e}
        except Rejected as error:
            if error.status not in (400, 403, 404, 405, 501):
                raise _Unanswered from None
            self._lacks.add(table)
            return {}
        except (CallFailed, ParseError, ValueError, LookupError, TypeError, AttributeError):
            raise _Unanswered from None


def _entries(text: str, table: str) -> list[dict[str, Any]]:
    if text.startswith("<"):
        ports = fromstring(text, forbid_dtd=True).iterfind(".//{*}port")
        return [{leaf.tag.rpartition("}")[2]: leaf.text for leaf in port} for port in ports]
    data = json.loads(text or "{}")
    holder = data.get(table, data.get(table.partition(":")[2], data))
    found = holder.get("port", holder.get("optical-switch:port", []))
    return [found] if isinstance(found, dict) else list(found)


def _dbm(text: str | None) -> float | None:
    try:
        return None if text in (None, "none") else float(text or "")
    except ValueError:
        raise _Unanswered from None
