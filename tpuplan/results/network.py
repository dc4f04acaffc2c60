"""What the network analysis reports. Rates are ideal: links run at full speed, with no overhead."""

from dataclasses import dataclass

from tpuplan.topology.cube import Point
from tpuplan.topology.shape import Shape, Twist, Wiring


@dataclass(frozen=True)
class Bisection:
    links: int  # that the cut severs
    lower_bound: int
    gb_per_s: float  # one way
    side: tuple[Point, ...]  # the cut: half of the chips

    @property
    def exact(self) -> bool:
        return self.links == self.lower_bound


@dataclass(frozen=True)
class AllToAll:
    link_load: float  # of a routing that exists
    lower_bound: float
    gb_per_s_per_chip: float

    @property
    def exact(self) -> bool:
        return self.link_load <= self.lower_bound * (1 + 1e-9)


@dataclass(frozen=True)
class Collectives:
    """GB of the whole buffer a second."""

    all_reduce: float
    all_gather: float
    reduce_scatter: float


@dataclass(frozen=True)
class Network:
    shape: Shape
    wiring: Wiring
    twist: Twist
    link_gb_per_s: float
    missing_links: int
    diameter: int
    mean_hops: float
    rings: Point | None  # the chips on a closed line along each axis
    bisection: Bisection
    all_to_all: AllToAll
    with_wraparound: Collectives | None
    without_wraparound: Collectives


@dataclass(frozen=True)
class Analysis:
    generation: str
    network: Network
    others: tuple[Network, ...]  # the same shape intact, and in its other wirings
    notes: tuple[str, ...]
