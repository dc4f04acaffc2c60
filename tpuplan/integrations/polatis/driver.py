"""A Polatis switch over RESTCONF.

It reports no state. A pair that it lists counts as lit, and one that it took and does not list, as
still tuning.
"""

from collections.abc import Mapping, Sequence

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.identity import read_identity
from tpuplan.integrations.polatis import read_back
from tpuplan.integrations.polatis.read_back import (
    PAIR,
    PATH,
    PRODUCT,
    PRODUCT_PATH,
    SERIAL,
    entry_of,
)
from tpuplan.integrations.replies import REPLY, as_json, read_or_fail
from tpuplan.integrations.restconf import Endpoint
from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit, LiveTable
from tpuplan.model.permit import Permit, require
from tpuplan.reading.source import Source


class PolatisDriver:
    def __init__(self, endpoint: Endpoint, ports: int) -> None:
        self.endpoint, self.ports = endpoint, ports
        self._taken: set[Pair] = set()  # and not yet listed

    def identity(self) -> str | None:
        return read_identity(self.endpoint, PRODUCT_PATH, PRODUCT, SERIAL)

    def read(self) -> LiveTable:
        listed = self._listed()
        norths = {north for north, _ in listed.pairs}  # a DELETE goes by this port alone
        self._taken = {pair for pair in self._taken if pair[0] not in norths}
        unlisted = (
            LiveCircuit(p, dark="not listed", may_light=True, is_unreported=True)
            for p in sorted(self._taken)
        )
        return LiveTable((*listed.circuits, *unlisted))

    def _listed(self) -> LiveTable:
        text = self.endpoint.call("GET", PATH).strip()
        with read_or_fail():
            if text.startswith("<"):
                return read_back.read_xml(Source(REPLY, text), self.ports)
            reply = as_json(text or "{}")  # with no circuit, the body is empty
            if reply.data != {} and not read_back.is_polatis(reply.data):
                raise CallFailed("its answer has no cross-connects; is it a Polatis switch?")
            table = read_back.read_json(reply, self.ports)
            reply.raise_errors()
        return table

    def remove(self, circuits: Sequence[LiveCircuit], permits: Sequence[Permit]) -> None:
        require(permits, ((self.endpoint.url, circuit.pair) for circuit in circuits))
        for pair in filter(None, (circuit.pair for circuit in circuits)):
            self.endpoint.write("DELETE", f"{PATH}/pair={pair[0]}", None, already_so=404)
            self._taken.discard(pair)

    def add(self, pairs: Mapping[Pair, str], table: LiveTable) -> None:
        # A POST makes exactly one pair. PUT is reported to replace the whole table.
        for pair in pairs:
            self.endpoint.write("POST", PATH, {PAIR: [entry_of(pair, self.ports)]}, already_so=409)
            self._taken.add(pair)

    def as_text(self, table: LiveTable) -> str:
        return read_back.as_text(sorted(table.lit), self.ports)
