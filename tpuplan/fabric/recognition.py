"""The slices that a pod's circuits form."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from tpuplan.model.fleet import Fibre, Pod
from tpuplan.model.live_table import LiveTable
from tpuplan.model.request import Request
from tpuplan.results.adoption import Unexplained
from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import listed
from tpuplan.topology.cube import SIDES
from tpuplan.topology.recognition import Following, recognise


def recognise_slices(pod: Pod, tables: Mapping[str, LiveTable]) -> Iterator[Request | Unexplained]:
    """A pinned request for each group of joined cubes, or why there is none."""
    import networkx

    following: defaultdict[str, dict[str, str]] = defaultdict(dict)
    graph: networkx.Graph[str] = networkx.Graph()
    doubled = set()
    for switch, table in tables.items():
        for north, south in sorted(table.pairs):
            start, end = (pod.fibre_on(switch, *p) for p in zip(SIDES, (north, south), strict=True))
            if not start or not end:
                why = f"circuit N{north}-S{south} uses a port that has no fibre in the fleet"
                yield Unexplained(pod.name, why, switch=switch)
                continue
            if following[switch].setdefault(start.cube, end.cube) != end.cube:
                doubled.add(Fibre(start.cube, switch, "+"))
            graph.add_edge(start.cube, end.cube)
    order = {cube.name: index for index, cube in enumerate(pod.cubes)}
    groups = (
        sorted(group, key=order.__getitem__) for group in networkx.connected_components(graph)
    )
    for cubes in sorted(groups, key=lambda cubes: order[cubes[0]]):
        try:
            if twice := sorted(str(fibre) for fibre in doubled if fibre.cube in cubes):
                raise BadValue("wrong-circuit", f"{listed(twice, 3)} is in two circuits")
            yield _request(pod, cubes, following)
        except BadValue as error:
            yield Unexplained(pod.name, str(error), tuple(cubes))


def _request(pod: Pod, cubes: list[str], following: Following) -> Request:
    wiring, topology, in_order = recognise(cubes, following)
    return Request(
        f"{pod.name[:50]}-{cubes[0][:50]}",
        topology.shape,
        wiring,
        pods=(pod.name,),
        cubes=in_order,
        topology=topology,
    )
