"""Routing tables followed one packet at a time, with none of tpuplan's code."""

from collections import Counter
from itertools import pairwise, permutations

import networkx as nx

from tests.support import read, tables


def ports_of(name, folder="plan"):
    """The chip behind each (chip, port), from the switch files. Cube cN is on port N."""
    [cubes] = [s["cubes"] for s in read(f"{folder}/plan.yaml")["slices"] if s["name"] == name]
    first, ports = {int(cube[1:]): 64 * place for place, cube in enumerate(cubes)}, {}

    def join(axis, start, end):
        ports[start, 2 * axis], ports[end, 2 * axis + 1] = end, start

    for chip in range(64 * len(cubes)):
        for axis, at in enumerate((chip // 16 % 4, chip // 4 % 4, chip % 4)):
            if at < 3:
                join(axis, chip, chip + 4 ** (2 - axis))
    for (_, switch), circuits in tables(folder).items():
        axis = "xyz".index(switch[0])
        plus, minus = (int(switch[1 : axis + 1] + end + switch[axis + 1 :], 4) for end in "30")
        for north, south, owner in circuits:
            if owner == name:
                join(axis, first[north] + plus, first[south] + minus)
    return ports


def followed(ports, table):
    """The busiest link's load, the mean hops, and whether the channels can wait in a cycle."""
    load, waits, rows = Counter(), set(), table.tolist()
    for source, goal in permutations(range(len(rows)), 2):
        chip, channels = source, []
        while chip != goal:
            channels.append((chip, rows[chip][goal]))
            load[chip, rows[chip][goal] % 8] += 1
            chip = ports[chip, rows[chip][goal] % 8]
            assert len(channels) < len(rows)
        waits.update(pairwise(channels))
    hops = load.total() / (len(rows) * (len(rows) - 1))
    return max(load.values()), hops, not nx.is_directed_acyclic_graph(nx.DiGraph(waits))
