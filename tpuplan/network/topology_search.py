"""The topology that a shape and a wiring stand for, searched for where it must be."""

from tpuplan.model.progress import Progress, silent
from tpuplan.network.torus.best_twist import best_twist
from tpuplan.topology.base import Topology
from tpuplan.topology.factory import standard_topology
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.wiring import Wiring

_best: dict[Shape, Torus] = {}


def topology_of(shape: Shape, wiring: Wiring, progress: Progress = silent) -> Topology:
    if wiring is not Wiring.BEST:
        return standard_topology(shape, wiring)
    if shape not in _best:
        _best[shape] = Torus(shape, best_twist(shape, progress))
    return _best[shape]
