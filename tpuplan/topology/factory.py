"""The topology that a wiring stands for, where it needs no search."""

from collections.abc import Mapping
from functools import lru_cache

from tpuplan.text.bad_value import BadValue
from tpuplan.topology.base import Topology
from tpuplan.topology.cube import EDGE
from tpuplan.topology.mesh import Mesh
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import NO_TWIST, Twist, standard_twist
from tpuplan.topology.wiring import Wiring, settle_wiring

_shared_torus = lru_cache(maxsize=1024)(Torus)  # equal slices then share their tables


def standard_topology(shape: Shape, wiring: Wiring) -> Topology:
    """For a wiring that has to be searched for, the regular torus stands in."""
    if not shape.is_whole_cubes:
        return Mesh(shape)
    twist = standard_twist(shape) if wiring is Wiring.TWISTED else None
    return _shared_torus(shape, twist or NO_TWIST)


def standard_wirings(shape: Shape) -> list[Wiring]:
    return [settle_wiring(shape, None), *([Wiring.TWISTED] if standard_twist(shape) else [])]


def recorded_topology(
    shape: Shape, wiring: Wiring, recorded: Mapping[str, Mapping[str, int]]
) -> Topology:
    """The inverse of `Topology.recorded`. The error's text follows the name of the slice."""
    standard = standard_topology(shape, wiring)
    if "twist" not in recorded:
        return standard
    twist = Twist(**recorded["twist"])
    if any(shift % EDGE for shift in twist) or twist.xy >= shape.y or max(twist[1:]) >= shape.z:
        fault = f"has the twist {twist}; offsets are multiples of 4, shorter than their axes"
    elif wiring is Wiring.BEST:
        return _shared_torus(shape, twist)
    elif twist != standard.offsets:
        fault = f"has the twist {twist}, and {wiring} {shape} has {standard.offsets}"
    else:
        return standard
    raise BadValue("bad-slice", fault)


def stated_wiring(
    shape: Shape, stated: Wiring | None, offsets: Mapping[str, Mapping[str, int]]
) -> Wiring:
    """The wiring of a request that gives its own offsets. Any twist at all counts as `best`."""
    if stated or not shape.is_whole_cubes:
        return settle_wiring(shape, stated)
    twist = Twist(**offsets["twist"])
    return {NO_TWIST: Wiring.REGULAR, standard_twist(shape): Wiring.TWISTED}.get(twist, Wiring.BEST)
