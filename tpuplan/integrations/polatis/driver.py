"""A Polatis switch over RESTCONF.

A pair that it took and does not list counts as still tuning.
"""

from collections.abc import Mapping, Sequence

from tpuplan.integrations.driver import CallFailed
from tpuplan.integrations.identity import read_identity
from tpuplan.integrations.polatis import read_back
from tpuplan.integrations.polatis.ports import PortReader
from tpuplan.integrations.polatis.read_back import (
    PAIR,
    PATH,
    PRODUCT,
    PRODUCT_PATH,
    SERIAL,
    TABLE,
    entry_of,
)
from tpuplan.integrations.replies import REPLY, as_json, read_or_fail
from tpuplan.integrations.restconf import Endpoint, Rejected
from tpuplan.model.circuit import Pair
from tpuplan.model.live_table import LiveCircuit, LiveTable
from tpuplan.model.permit import Permit, require
from tpuplan.reading.source import Source


class PolatisDriver:
    def __init__(self, endpoint: Endpoint, ports: int) -> None:
        self.endpoint, self.ports = endpoint, ports
        self._taken: set[Pair] = set()  # and not yet listed
        self._port_reader = PortReader(endpoint, ports)
        self._can_merge = True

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
        return LiveTable((*self._port_reader.circuits(sorted(listed.pairs)), *unlisted))

    def _listed(self) -> LiveTable:
        text = self.endpoint.table(PATH, PATH.rpartition("/")[0], PRODUCT_PATH).strip()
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
        """A merge takes ports from live pairs, and a POST cannot. PUT would replace them all.

        So a table that reads empty, perhaps falsely, gets one pair at a time until it shows some.
        """
        rest, listed = list(pairs), table.pairs - self._taken
        while rest and not (listed and len(rest) > 1 and self._merge(rest)):
            body = {PAIR: [entry_of(pair := rest.pop(0), self.ports)]}
            self.endpoint.write("POST", PATH, body, already_so=409)
            self._taken.add(pair)
            if rest and not listed and not (listed := self._listed().pairs) <= self._taken:
                return  # it was not empty, as the caller's next reading will show

    def _merge(self, pairs: list[Pair]) -> bool:
        if self._can_merge:
            body = {TABLE: {"pair": [entry_of(pair, self.ports) for pair in pairs]}}
            try:
                self.endpoint.call("PATCH", PATH, body)
                self._taken.update(pairs)
            except Rejected as error:
                if error.status not in (400, 404, 405, 409, 415, 501):
                    raise
                self._can_merge = False
        return self._can_merge

    def as_text(self, table: LiveTable) -> str:
        return read_back.as_text(sorted(table.lit), self.ports)
