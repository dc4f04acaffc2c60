"""A placed slice chip by chip: its chip graph, with the names that the fleet gives."""

from typing import NamedTuple

from tpuplan.model.fleet import Pod
from tpuplan.model.plan import Slice
from tpuplan.text.names import fold
from tpuplan.topology.chip_graph import ChipGraph, LostCircuit
from tpuplan.topology.cube import Point, host_number


class Chip(NamedTuple):
    cube: str
    inside: Point
    host: str  # its name if the fleet gives one, or else its address
    point: Point | None  # in the slice, if that has axes


def lost_circuits(placed: Slice) -> frozenset[LostCircuit]:
    place = {fold(cube): index for index, cube in enumerate(placed.cubes) if cube}
    return frozenset((place[fold(fibre.cube)], fibre.switch) for fibre in placed.left_out)


def graph_of(placed: Slice) -> ChipGraph:
    return ChipGraph(placed.topology, lost_circuits(placed))


def chips_of(placed: Slice, pod: Pod) -> list[Chip]:
    """In the order of the chip graph. The slice must have all its cubes."""
    graph, names = ChipGraph(placed.topology), placed.held
    dx, dy, dz = placed.origin or (0, 0, 0)
    points = [None] * graph.chips if graph.points is None else map(tuple, graph.points.T.tolist())
    chips = []
    for place, (x, y, z), point in zip(graph.cube, graph.inside.T.tolist(), points, strict=True):
        name, inside = names[place], (x + dx, y + dy, z + dz)
        number, cube = host_number(inside), pod.cube(name)
        host = cube.hosts[number - 1] if cube and cube.hosts else f"{pod.name}/{name}/h{number}"
        chips.append(Chip(name, inside, host, point))
    return chips
