"""The links that a slice must have, worked out from what the plan records and nothing else."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tpuplan.fabric.proof.lattice import far_ends
from tpuplan.model.plan import Slice
from tpuplan.topology.cube import SWITCHES
from tpuplan.topology.shape import Shape
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring


class Expected(NamedTuple):
    # By switch: for each of a slice's cubes, the place of the cube that its + fibre must reach.
    ends: dict[str, tuple[int, ...]]
    turns: frozenset[str]  # the switches whose ends are not those of the switch before


def expected_links(placed: Slice) -> Expected:
    if placed.wiring is Wiring.SYNTHESIZED:
        shifts = placed.topology.recorded["shifts"]
        return _of_shifts(len(placed.cubes), tuple(shifts[switch] for switch in SWITCHES))
    return _of_torus(placed.shape, placed.twist)


@lru_cache(maxsize=256)
def _of_shifts(cubes: int, shifts: tuple[int, ...]) -> Expected:
    return _with_turns([tuple((place + by) % cubes for place in range(cubes)) for by in shifts])


@lru_cache(maxsize=256)
def _of_torus(shape: Shape, twist: Twist) -> Expected:
    return _with_turns([far_ends(shape, twist, switch) for switch in SWITCHES])


def _with_turns(ends: list[tuple[int, ...]]) -> Expected:
    by_switch = dict(zip(SWITCHES, ends, strict=True))
    turns = (b for a, b in pairwise(SWITCHES) if by_switch[a] != by_switch[b])
    return Expected(by_switch, frozenset(turns))
