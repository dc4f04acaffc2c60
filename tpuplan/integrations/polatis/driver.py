"""A Polatis switch over RESTCONF. It reports no state, so a pair that it lists counts as lit."""

from collections.abc import Sequence

from tpuplan.files.reading.source import Source
from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.polatis import read_back
from tpuplan.integrations.polatis.read_back import PAIR, PATH, entry_of
from tpuplan.integrations.replies import REPLY, as_json, read_or_fail
from tpuplan.integrations.restconf import Endpoint
from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit, LiveTable


class PolatisDriver:
    def __init__(self, endpoint: Endpoint, ports: int) -> None:
        self.endpoint, self.ports = endpoint, ports

    def read(self) -> LiveTable:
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

    def remove(self, circuits: Sequence[LiveCircuit]) -> None:
        for pair in filter(None, (circuit.pair for circuit in circuits)):
            self.endpoint.call("DELETE", f"{PATH}/pair={pair[0]}")

    def add(self, pairs: Sequence[Pair], table: LiveTable) -> None:
        # A POST makes exactly one pair. PUT is reported to replace the whole table.
        for pair in pairs:
            self.endpoint.call("POST", PATH, {PAIR: [entry_of(pair, self.ports)]})

    def as_text(self, table: LiveTable) -> str:
        return read_back.as_text(sorted(table.pairs), self.ports)
