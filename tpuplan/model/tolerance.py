"""What bad links and dead switches do to a slice. Only the proof keeps a copy of this rule."""

from math import inf
from typing import NamedTuple

from tpuplan.model.request import Request


class Tolerance(NamedTuple):
    """The most faults with which a slice is placed.

    One that bears any at all runs on, degraded, with any number, while it is in one piece.
    """

    links: float  # in each of its cubes
    switches: float  # in its pod

    @property
    def runs_degraded(self) -> bool:
        return self.links > 0

    def takes_cube(self, bad_links: int) -> bool:
        return bad_links <= self.links

    def takes_pod(self, switches_down: int) -> bool:
        return switches_down <= self.switches


STRICT = Tolerance(0, 0)
RESILIENT = Tolerance(1, 1)
SUB_CUBE = Tolerance(inf, inf)  # it uses no circuit


def whole_cube_tolerance(resilient: bool) -> Tolerance:
    return RESILIENT if resilient else STRICT


def tolerance_of(request: Request) -> Tolerance:
    return whole_cube_tolerance(request.resilient) if request.shape.is_whole_cubes else SUB_CUBE
