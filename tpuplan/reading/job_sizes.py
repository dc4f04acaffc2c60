"""The slice that a job of a trace takes."""

from collections.abc import Iterable
from functools import lru_cache
from math import ceil
from typing import NamedTuple

from tpuplan.model import limits
from tpuplan.model.request import wiring_of
from tpuplan.model.shape_names import parse_shape, shape_of_chips
from tpuplan.text.bad_value import BadValue
from tpuplan.topology.cube import CUBE_CHIPS
from tpuplan.topology.shape import Shape
from tpuplan.topology.wiring import Wiring, settle_wiring

_MOST_CHIPS = limits.CUBES_A_POD * CUBE_CHIPS


class JobSize(NamedTuple):
    """With no shape, the job is skipped. Its `remarks` are counted, and read after the count."""

    shape: Shape | None
    wiring: Wiring = Wiring.REGULAR
    generation: str | None = None
    remarks: tuple[str, ...] = ()
    is_from_count: bool = False


def size_of_shape(text: str) -> JobSize:
    written = parse_shape(text)
    if (wiring := wiring_of(written, None)) in (Wiring.BEST, Wiring.SYNTHESIZED):
        raise BadValue("bad-wiring", f"the simulation takes only standard tori; drop `{wiring}`")
    return JobSize(written.shape, wiring, written.generation)


@lru_cache(maxsize=4096)
def size_of_chips(chips: float) -> JobSize:
    """The smallest shape that holds them."""
    if not chips:
        return JobSize(None, remarks=("with no chips",))
    if chips > _MOST_CHIPS:
        return JobSize(None, remarks=(f"too large for any pod (over {_MOST_CHIPS:,} chips)",))
    if chips > CUBE_CHIPS:
        shape = shape_of_chips(ceil(chips / CUBE_CHIPS) * CUBE_CHIPS)
    else:
        shape = shape_of_chips(1 << (ceil(chips) - 1).bit_length())
    remarks = ("rounded up",) * (shape.chips != chips)
    return JobSize(shape, settle_wiring(shape, None), None, remarks, is_from_count=True)


def size_of_parts(parts: Iterable[JobSize]) -> tuple[JobSize, int]:
    """So that they start together: a gang if they are alike, or else one slice that holds all."""
    chips = [part.shape.chips for part in parts if part.shape]
    is_gang = len(set(chips)) == 1 and len(chips) <= limits.GANG
    size = size_of_chips(chips[0] if is_gang else min(sum(chips), _MOST_CHIPS))
    remarks = (*size.remarks, "of several parts, which start together")
    return size._replace(remarks=remarks), len(chips) if is_gang else 1
