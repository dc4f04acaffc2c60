"""The topology that some cubes' circuits belong to, with the cubes in the order of their places."""

from collections.abc import Mapping, Sequence

from tpuplan.text.bad_value import BadValue
from tpuplan.topology.base import Topology
from tpuplan.topology.cube import AXES, EDGE
from tpuplan.topology.factory import recorded_topology, stated_wiring
from tpuplan.topology.shape import Shape
from tpuplan.topology.shift_recognition import recognise_shifts
from tpuplan.topology.wiring import Wiring

Following = Mapping[str, Mapping[str, str]]  # by switch, the cube that each cube's + fibre meets


def recognise(
    cubes: Sequence[str], following: Following
) -> tuple[Wiring, Topology, tuple[str, ...]]:
    """Circuits may be missing, but every one that is there fits. The first cube stays first."""
    try:
        x, y, z = (_along(axis, cubes, following) for axis in AXES)
    except BadValue:
        if found := recognise_shifts(cubes, following):
            return Wiring.SYNTHESIZED, *found
        raise
    line, _ = _repeat([cubes[0]], z)
    plane, yz = _repeat(line, y)
    whole, x_wrap = _repeat(plane, x)
    shape = Shape(EDGE * len(whole) // len(plane), EDGE * len(plane) // len(line), EDGE * len(line))
    xy, xz = divmod(x_wrap, len(line))
    offsets = {"twist": {"xy": EDGE * xy, "xz": EDGE * xz, "yz": EDGE * yz}}
    if sorted(whole) != sorted(cubes):
        raise _no_torus()
    wiring = stated_wiring(shape, None, offsets)
    topology = recorded_topology(shape, wiring, offsets)
    for axis, meets in zip(AXES, (x, y, z), strict=True):
        if [whole[place] for place in topology.next_cubes(f"{axis}00")] != [
            meets[c] for c in whole
        ]:
            raise _no_torus()
    if list(shape) != sorted(shape):
        message = f"they form a {shape} torus, and tpuplan wires only shapes whose axes ascend"
        raise BadValue("bad-shape", message)
    return wiring, topology, tuple(whole)


def _along(axis: str, cubes: Sequence[str], following: Following) -> dict[str, str]:
    meets = {}
    for cube in cubes:
        ends = {
            table[cube]
            for switch, table in following.items()
            if switch[0] == axis and cube in table
        }
        if len(ends) != 1:
            fault = "the switches disagree on what follows" if ends else "no circuit leaves"
            raise BadValue("wrong-circuit", f"they form no torus: along {axis}, {fault} {cube}")
        meets[cube] = ends.pop()
    return meets


def _repeat(block: list[str], step: Mapping[str, str]) -> tuple[list[str], int]:
    """A block and its steps until they come back to it, and where in it they land."""
    cubes, layer = list(block), [step[cube] for cube in block]
    while layer[0] not in block:
        if layer[0] in cubes:
            raise _no_torus()
        cubes, layer = cubes + layer, [step[cube] for cube in layer]
    return cubes, block.index(layer[0])


def _no_torus() -> BadValue:
    return BadValue("wrong-circuit", "they are joined, but form no torus")
