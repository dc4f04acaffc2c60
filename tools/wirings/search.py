"""The seeded search that makes the catalogue."""

import json
from base64 import b64encode
from functools import cache
from math import ceil, floor

import numpy as np

from tools.wirings.shifts import search_shifts
from tpuplan.model.progress import silent
from tpuplan.network.analysis import any_graph
from tpuplan.network.compiled import Array
from tpuplan.network.routing.class_order import CLASSES, search_order
from tpuplan.network.routing.cube_steps import lengths
from tpuplan.network.routing.router import route_by_class
from tpuplan.topology.catalogue import ORDER, CatalogueEntry
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.shape import Shape
from tpuplan.topology.synthesized import Shifts, Synthesized

_SMALL = 16  # up to so many cubes, several searches cost little, and differ most
_GAP = 0.01


def search_wiring(cubes: int, seed: int = 0) -> tuple[int, Synthesized, tuple[int, ...]]:
    """The routed load, the wiring, and the order of its channels."""
    weights = [((1, 2), (1, 2))] * (cubes < 40) + [((1, 3), (2, 5))] * (cubes >= 40)
    weights += [((1, 1), (1, 1)), ((2, 3), (2, 3))] * (cubes <= _SMALL)
    moves = 30_000 if cubes <= 2 * _SMALL else 15_000
    found = []
    for for_shifts, for_order in weights:
        shifts = search_shifts(cubes, moves, seed, lengths(*for_shifts))
        order = search_order(shifts, cubes, lengths(*for_order), _first_order(seed), moves, seed)
        topology = Synthesized(Shape(4, 4, 4 * cubes), Shifts(shifts.tolist()))
        if forest := route_by_class(ChipGraph(topology), order):
            found.append((forest.link_load, topology, tuple(order.tolist())))
    return min(found, key=lambda entry: entry[0])


@cache
def _first_order(seed: int) -> Array:
    """An order that suits one size nearly suits them all, and so is where each search starts."""
    cubes, length = 24, lengths(1, 2)
    shifts = search_shifts(cubes, 20_000, seed, length)
    start = np.random.default_rng(seed).permutation(CLASSES)
    return search_order(shifts, cubes, length, start, 150_000, seed)


def entry_from(routed: int, topology: Synthesized, order: tuple[int, ...]) -> CatalogueEntry:
    diameter, hops, ideal, bound = any_graph(ChipGraph(topology), 0, silent, _GAP)
    ideal, bound = min(routed, ceil(ideal * 100) / 100), floor(bound * 100) / 100
    return CatalogueEntry(
        topology.shifts,
        diameter,
        hops,
        bound,
        ideal,
        routed,
        b64encode(ORDER.pack(*order)).decode(),
    )


def catalogue_text(entries: dict[int, CatalogueEntry]) -> str:
    lines = (f'"{cubes}": {json.dumps(entries[cubes]._asdict())}' for cubes in sorted(entries))
    return "{\n" + ",\n".join(lines) + "\n}\n"
