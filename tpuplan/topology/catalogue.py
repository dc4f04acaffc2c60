"""The synthesized wirings that `make wirings` found, one for each number of cubes."""

import json
import struct
from base64 import b64decode
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from tpuplan.topology.base import Topology
from tpuplan.topology.synthesized import Shifts, Synthesized

FILE = "catalogue.json"
ORDER = struct.Struct("<768H")


class CatalogueEntry(NamedTuple):
    shifts: Shifts
    diameter: int
    mean_hops: float
    bound: float  # on the link load, from below
    ideal: float  # that split traffic reaches
    routed: int  # on two VCs
    packed_order: str

    @property
    def order(self) -> tuple[int, ...]:
        """Of one cube's channels, for the router."""
        return ORDER.unpack(b64decode(self.packed_order))


def entry_for(cubes: int) -> CatalogueEntry:
    return _entries()[cubes]


def entry_of(topology: Topology) -> CatalogueEntry | None:
    """None for a torus, and for shifts that are not the catalogue's."""
    entry = entry_for(topology.shape.cubes) if isinstance(topology, Synthesized) else None
    return entry if entry and entry.shifts == topology.offsets else None


@cache
def _entries() -> dict[int, CatalogueEntry]:
    data = json.loads(files("tpuplan.topology").joinpath(FILE).read_bytes())
    return {int(n): CatalogueEntry(**e | {"shifts": Shifts(e["shifts"])}) for n, e in data.items()}
