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


def full_lp_load(graph, twin=None):
    """The least load of the busiest one-way link, by the multi-commodity LP with every source.

    `twin` is a symmetry that pairs the chips. Only one of each pair is then a source.
    """
    import numpy as np
    from scipy import sparse
    from scipy.optimize import linprog

    directed = graph.to_directed()
    chips, incidence = len(graph), nx.incidence_matrix(directed, oriented=True)
    arcs = incidence.shape[1]
    sources = [at for at, chip in enumerate(graph) if not twin or chip < twin(chip)]
    shared = sparse.eye(arcs, format="csr")
    if twin:
        place = {arc: at for at, arc in enumerate(directed.edges)}
        shared = shared + shared[[place[twin(a), twin(b)] for a, b in place]]
    conservation = sparse.kron(sparse.eye(len(sources)), incidence)
    totals = sparse.kron(np.ones((1, len(sources))), shared)
    return linprog(
        np.append(np.zeros(len(sources) * arcs), 1),
        A_ub=sparse.hstack([totals, -np.ones((arcs, 1))]),
        b_ub=np.zeros(arcs),
        A_eq=sparse.hstack([conservation, sparse.csr_array((len(sources) * chips, 1))]),
        b_eq=(np.ones((chips, chips)) - chips * np.eye(chips))[sources].ravel(),
        method="highs-ipm",
    ).fun


def one_source_lp_load(shape, twist):
    """The same for a whole torus. All chips route alike: a link has its direction's total."""
    import numpy as np
    from scipy import sparse
    from scipy.optimize import linprog

    graph = torus_graph(shape, twist).to_directed()
    incidence = nx.incidence_matrix(graph, oriented=True)
    axes = [next(axis for axis in range(3) if a[axis] != b[axis]) for a, b in graph.edges]
    ways = [
        (b[axis] - a[axis]) % shape[axis] == 1
        for (a, b), axis in zip(graph.edges, axes, strict=True)
    ]
    direction = np.eye(6)[2 * np.array(axes) + ways].T
    return linprog(
        np.append(np.zeros(len(axes)), 1),
        A_ub=np.column_stack([direction, -np.ones(6)]),
        b_ub=np.zeros(6),
        A_eq=sparse.hstack([incidence, sparse.csr_array((len(graph), 1))]),
        b_eq=[1 - len(graph)] + [1] * (len(graph) - 1),
    ).fun
