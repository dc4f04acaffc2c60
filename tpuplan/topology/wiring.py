"""The wirings that a request can name."""

from enum import StrEnum

from tpuplan.text.bad_value import BadValue
from tpuplan.topology.shape import Shape
from tpuplan.topology.synthesized import CUBES
from tpuplan.topology.twist import standard_twist


class Wiring(StrEnum):
    REGULAR = "regular"
    TWISTED = "twisted"
    BEST = "best"
    MESH = "mesh"
    SYNTHESIZED = "synthesized"


def settle_wiring(shape: Shape, wiring: Wiring | None) -> Wiring:
    """The wiring that a shape takes, given what was asked for."""
    if wiring is Wiring.TWISTED and standard_twist(shape) is None:
        other = "; or ask for `wiring: best`" if shape.is_whole_cubes else ""
        raise BadValue(
            "bad-twist",
            f"{shape} cannot be twisted; the shapes that can are k x k x 2k and k x 2k x 2k: "
            f"4x4x8, 4x8x8, 8x8x16, 8x16x16, 12x12x24{other}",
        )
    if wiring is Wiring.SYNTHESIZED and shape.cubes not in CUBES:
        sizes = f"{CUBES[0]} to {CUBES[-1]} whole cubes"
        raise BadValue("bad-wiring", f"{shape} cannot be synthesized; that takes {sizes}")
    if not shape.is_whole_cubes:
        return Wiring.MESH
    if wiring is Wiring.MESH:
        raise BadValue(
            "bad-wiring", f"{shape} is whole cubes, which form a torus; use `wiring: regular`"
        )
    return wiring or Wiring.REGULAR
