"""A topology that gives each switch its own table needs nothing of wiring, repair or the graph."""

import re
from dataclasses import dataclass, replace
from random import Random
from types import SimpleNamespace

import networkx as nx
import pytest

import tpuplan
from tests.oracles import graph_from_programs, torus_graph
from tests.support import ROOT, fleet, pod
from tpuplan.fabric.chips import graph_of
from tpuplan.fabric.programs import wire
from tpuplan.integrations.graphml.export import files as graphml_files
from tpuplan.network.analysis import network_of
from tpuplan.placement.inventory.assess import assessed
from tpuplan.topology.base import Topology
from tpuplan.topology.chip_graph import ChipGraph
from tpuplan.topology.cube import SWITCHES
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import Twist


@dataclass(frozen=True)
class Rotations(Topology):
    steps: tuple
    offsets_key = "steps"

    def next_cubes(self, switch):
        cubes = self.shape.cubes
        return tuple((place + self.steps[SWITCHES.index(switch)]) % cubes for place in range(cubes))

    @property
    def offsets(self):
        return SimpleNamespace(_asdict=dict)


def placed_with(steps, failed=()):
    five = tpuplan.allocate(fleet(pod(cubes=5)), [tpuplan.make_request("s", "4x4x20")]).plan
    placed = five.slices[0]
    cubes = ("c4", "c1", "c5", "c2", "c3")
    east = fleet(pod(cubes=5), failed=failed)
    placed = replace(placed, cubes=cubes, topology=Rotations(placed.shape, tuple(steps)))
    return east, assessed(placed, east.pods[0])


def test_programs_graph_and_figures_follow_each_switchs_own_table():
    steps = Random(3).choices(range(5), k=48)
    east, placed = placed_with(steps, ["link east/c1/y21-", "switch east/z03"])
    tables = {("east", switch): table for switch, table in wire(east, [placed])["east"].items()}
    ports = [4, 1, 5, 2, 3]
    for switch, step in zip(SWITCHES, steps, strict=True):
        wanted = {(ports[i], ports[(i + step) % 5], "s") for i in range(5)}
        wanted = {c for c in wanted if switch != "z03" and (switch, c[1]) != ("y21", 1)}
        assert set(tables["east", switch]) == wanted
    built, graph = graph_from_programs(tables, "s"), graph_of(placed)
    names = [(ports[chip // 64], chip // 16 % 4, chip // 4 % 4, chip % 4) for chip in range(320)]
    links = {frozenset((names[a], names[b])) for a, b in zip(*graph.links, strict=True)}
    assert links == set(map(frozenset, built.edges))
    network = network_of(placed.wiring, placed.topology, 50, graph.lost)
    assert network.mean_hops == pytest.approx(nx.average_shortest_path_length(built))
    exported = nx.parse_graphml(graphml_files(placed, east.pods[0])["s.graphml"])
    assert len(exported.edges) == len(links) and "x" not in exported.nodes["c5/1.2.3"]


@pytest.mark.parametrize(("links", "state"), [(1, "degraded"), (2, "broken")])
def test_two_lost_links_can_cut_a_slice(links, state):
    ring_on_one_switch = [1] + [0] * 47
    failed = ["link east/c4/x00+", "link east/c5/x00+"][:links]
    assert placed_with(ring_on_one_switch, failed)[1].state == state


@pytest.mark.parametrize("twist", [(0, 0, 0), (4, 8, 4), (0, 4, 8)])
def test_the_chip_graph_of_a_torus_is_the_defined_one(twist):
    graph = ChipGraph(Torus(Shape(4, 8, 12), Twist(*twist)))
    points = list(map(tuple, graph.points.T.tolist()))
    links = {frozenset((points[a], points[b])) for a, b in zip(*graph.links, strict=True)}
    assert links == set(map(frozenset, torus_graph((4, 8, 12), twist).edges))


def test_the_proof_never_asks_a_topology_for_its_links():
    source = "".join(path.read_text() for path in ROOT.glob("tpuplan/fabric/proof/*.py"))
    assert "far_ends" in source and not re.search("next_cubes|joints|switch_groups", source)
