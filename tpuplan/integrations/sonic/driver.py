"""A SONiC-OCS switch over RESTCONF."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.identity import read_identity
from tpuplan.integrations.replies import as_json, read_or_fail
from tpuplan.integrations.restconf import Endpoint, Rejected
from tpuplan.integrations.sonic import read_back
from tpuplan.integrations.sonic.circuits import (
    BULK,
    CONFIG,
    DATA,
    ID,
    LIST,
    MAC,
    MAC_PATH,
    STATUS,
    free_key,
    sides,
)
from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit, LiveTable
from tpuplan.model.permit import Permit, require

_ROOT = DATA.rpartition("/")[0]  # for when `DATA` is empty too


class SonicDriver:
    def __init__(self, endpoint: Endpoint, ports: int) -> None:
        self.endpoint, self.ports = endpoint, ports

    def identity(self) -> str | None:
        return read_identity(self.endpoint, MAC_PATH, MAC)

    def read(self) -> LiveTable:
        tables = read_back.SonicTables(self.ports)
        tables.config, tables.status = {}, {}
        for name in (CONFIG, STATUS):
            with read_or_fail():
                reply = as_json(self.endpoint.table(f"{DATA}/{name}", DATA, _ROOT))
                if reply.data != {} and not read_back.is_sonic(reply.data):
                    raise CallFailed(f"its answer has no {name}; is it a SONiC switch?")
                tables.take_json(reply)
                reply.raise_errors()
        return tables.live()

    def remove(self, circuits: Sequence[LiveCircuit], permits: Sequence[Permit]) -> None:
        require(permits, ((self.endpoint.url, circuit.pair) for circuit in circuits))
        for circuit in circuits:
            # One that is only in the status goes after it is added again. Added alone, it takes
            # no port from a live circuit.
            if circuit.pair and not circuit.is_configured:
                self._patch({circuit.key: circuit.pair})
        keys = [circuit.key or free_key(circuit.pair) for circuit in circuits if circuit.pair]
        try:
            self.endpoint.call("POST", BULK, {"sonic-ocs:input": {"delete": keys}})
        except Rejected as error:
            if error.status not in (404, 405, 501):
                raise
            for key in keys:  # not every image has the bulk call
                path = f"{DATA}/{CONFIG}/{LIST}={quote(key, safe='')}"
                self.endpoint.write("DELETE", path, None, already_so=404)

    def add(self, pairs: Mapping[Pair, str], table: LiveTable) -> None:
        """Under its old key, a circuit that the switch has and does not show stays as it is."""
        taken = {circuit.key for circuit in table.circuits}
        entries = {
            key if key and key not in taken else free_key(pair, taken): pair
            for pair, key in pairs.items()
        }
        # Two or more at once take ports from live circuits, so those must be known to be free.
        for batch in [{k: p} for k, p in entries.items()] if table.unplaceable else [entries]:
            self._patch(batch)

    def as_text(self, table: LiveTable) -> str:
        return read_back.as_text(table)

    def _patch(self, circuits: dict[str, Pair]) -> None:
        entries = [{ID: key, **sides(pair)} for key, pair in circuits.items()]
        self.endpoint.call("PATCH", f"{DATA}/{CONFIG}", {f"sonic-ocs:{CONFIG}": {LIST: entries}})
