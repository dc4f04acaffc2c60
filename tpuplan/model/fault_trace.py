"""A record of real outages. Times are seconds from its beginning."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Component(NamedTuple):
    """A part that can fail: a host, a link, a switch or a cube."""

    kind: str
    pod: str
    cube: str  # empty for a switch
    number: int  # from 0
    chips: int = 0  # of its cube, that it takes down


class Outage(NamedTuple):
    start: float
    end: float
    node: str


@dataclass(frozen=True)
class FaultTrace:
    outages: tuple[Outage, ...]  # in order
    length: float
    watched: dict[str, int]  # how many parts of each kind, with those that never failed
    parts: dict[str, Component] | None = None  # by node, if they are the fleet's own

    def kind_of(self, node: str) -> str:
        return self.parts[node].kind if self.parts else "host"

    @cached_property
    def spells(self) -> dict[str, list[Outage]]:
        """By kind. One part's outages that touch or overlap are one fault."""
        found: defaultdict[str, list[Outage]] = defaultdict(list)
        latest: dict[object, int] = {}
        for outage in self.outages:
            part = self.parts[outage.node] if self.parts else outage.node
            its = found[self.kind_of(outage.node)]
            if (at := latest.get(part)) is not None and outage.start <= its[at].end:
                its[at] = its[at]._replace(end=max(its[at].end, outage.end))
            else:
                latest[part] = len(its)
                its.append(outage)
        return dict(found)
