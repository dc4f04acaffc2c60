"""Answers worked out from the definitions alone, with none of tpuplan's code."""

from itertools import product

import networkx as nx


def torus_graph(shape, twist=(0, 0, 0)):
    (X, Y, Z), (xy, xz, yz) = shape, twist
    graph = nx.Graph()
    for x, y, z in product(range(X), range(Y), range(Z)):
        wrapped = (0, (y + xy) % Y, (z + xz + (yz if y + xy >= Y else 0)) % Z)
        graph.add_edge((x, y, z), (x + 1, y, z) if x + 1 < X else wrapped)
        graph.add_edge((x, y, z), (x, y + 1, z) if y + 1 < Y else (x, 0, (z + yz) % Z))
        graph.add_edge((x, y, z), (x, y, (z + 1) % Z))
    return graph


def graph_from_programs(tables, name):
    """A slice's chips, as (port, x, y, z), joined as the circuits say. Cube cN is on port N."""
    graph = nx.Graph()
    for (_, switch), circuits in tables.items():
        for north, south, owner in circuits:
            if owner == name:
                plus, minus = [int(switch[1]), int(switch[2])], [int(switch[1]), int(switch[2])]
                plus.insert("xyz".index(switch[0]), 3)
                minus.insert("xyz".index(switch[0]), 0)
                graph.add_edge((north, *plus), (south, *minus))
    for port in {node[0] for node in graph}:
        graph.add_edges_from(((port, *a), (port, *b)) for a, b in nx.grid_graph([4, 4, 4]).edges)
    return graph


def apply_changes(tables, changes):
    """Do what changes.yaml says, as a strict switch would: no port may be busy."""
    tables = {key: set(circuits) for key, circuits in tables.items()}
    for change in changes["switches"]:
        table = tables.setdefault((change["pod"], change["switch"]), set())
        assert change["remove"] or change["add"]
        for c in change["remove"]:
            table.remove((c["north"], c["south"], c["slice"]))
        for c in change["add"]:
            assert all(c["north"] != north and c["south"] != south for north, south, _ in table)
            table.add((c["north"], c["south"], c["slice"]))
    return {key: table for key, table in tables.items() if table}
