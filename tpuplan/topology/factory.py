"""The topology that a wiring stands for, where it needs no search."""

from collections.abc import Mapping
from functools import lru_cache
from math import gcd

from tpuplan.text.bad_value import BadValue
from tpuplan.text.words import listed, quoted
from tpuplan.topology.base import Topology
from tpuplan.topology.catalogue import entry_for
from tpuplan.topology.cube import EDGE, SWITCHES
from tpuplan.topology.mesh import Mesh
from tpuplan.topology.shape import Shape
from tpuplan.topology.synthesized import Shifts, Synthesized
from tpuplan.topology.torus import Torus
from tpuplan.topology.twist import NO_TWIST, Twist, standard_twist
from tpuplan.topology.wiring import Wiring, settle_wiring

_shared_torus = lru_cache(maxsize=1024)(Torus)  # equal slices then share their tables
_shared_shifts = lru_cache(maxsize=1024)(Synthesized)


@lru_cache(maxsize=1024)
def standard_topology(shape: Shape, wiring: Wiring) -> Topology:
    """For a wiring that has to be searched for, the regular torus stands in."""
    if not shape.is_whole_cubes:
        return Mesh(shape)
    if wiring is Wiring.SYNTHESIZED:
        return _shared_shifts(shape, entry_for(shape.cubes).shifts)
    twist = standard_twist(shape) if wiring is Wiring.TWISTED else None
    return _shared_torus(shape, twist or NO_TWIST)


def standard_wirings(shape: Shape) -> list[Wiring]:
    return [settle_wiring(shape, None), *([Wiring.TWISTED] if standard_twist(shape) else [])]


def recorded_topology(
    shape: Shape, wiring: Wiring, recorded: Mapping[str, Mapping[str, int]]
) -> Topology:
    """The inverse of `Topology.recorded`. The error's text follows the name of the slice."""
    if wiring is Wiring.SYNTHESIZED or "shifts" in recorded:
        return _shared_shifts(shape, _checked_shifts(shape, wiring, recorded))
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


def _checked_shifts(
    shape: Shape, wiring: Wiring, recorded: Mapping[str, Mapping[str, int]]
) -> Shifts:
    shifts, cubes = recorded.get("shifts", {}), shape.cubes
    if not shape.is_whole_cubes:
        fault = "lies inside one cube and uses no switch; drop `shifts`"
    elif wiring is not Wiring.SYNTHESIZED or "twist" in recorded:
        fault = "mixes a torus with a synthesized wiring; only that has `shifts`, and no `twist`"
    elif shifts.keys() != set(SWITCHES):
        fault = "needs `shifts` with one number for each of the 48 switches, x00 to z33; "
        if unknown := [quoted(key) for key in shifts if key not in SWITCHES]:
            fault += f"drop {listed(unknown, 3)}"
        else:
            fault += f"add {listed([name for name in SWITCHES if name not in shifts], 3)}"
    elif beyond := [name for name in SWITCHES if not 0 <= shifts[name] < cubes]:
        fault = f"has a shift beyond its cubes on {listed(beyond, 3)}; use 0 to {cubes - 1}"
    elif gcd(cubes, *shifts.values()) > 1:
        fault = "has shifts that leave it in several parts"
    else:
        return Shifts(shifts[switch] for switch in SWITCHES)
    raise BadValue("bad-slice", fault)


def stated_wiring(
    shape: Shape, stated: Wiring | None, offsets: Mapping[str, Mapping[str, int]]
) -> Wiring:
    """The wiring of a request that gives its own offsets. Any twist at all counts as `best`."""
    if stated or not shape.is_whole_cubes:
        return settle_wiring(shape, stated)
    if "shifts" in offsets:
        return settle_wiring(shape, Wiring.SYNTHESIZED)
    twist = Twist(**offsets["twist"])
    return {NO_TWIST: Wiring.REGULAR, standard_twist(shape): Wiring.TWISTED}.get(twist, Wiring.BEST)
