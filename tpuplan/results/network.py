"""What the network analysis reports. Rates are ideal: links run at full speed, with no overhead."""

from dataclasses import dataclass

from tpuplan.topology.base import Topology
from tpuplan.topology.cube import Point
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import twist_in
from tpuplan.topology.twist import Twist
from tpuplan.topology.wiring import Wiring


@dataclass(frozen=True)
class Bisection:
    links: int  # that the cut severs
    lower_bound: int
    gb_per_s: float  # one way
    # The cut: half of the chips. With no axes, each is a cube's place and a point in that cube.
    side: tuple[tuple[int, ...], ...]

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
    wiring: Wiring
    topology: Topology
    link_gb_per_s: float
    missing_links: int
    diameter: int
    mean_hops: float
    bisection: Bisection
    all_to_all: AllToAll
    with_wraparound: Collectives | None
    without_wraparound: Collectives

    @property
    def shape(self) -> Shape:
        return self.topology.shape

    @property
    def rings(self) -> Point | None:
        return self.topology.rings

    @property
    def twist(self) -> Twist:
        """Part of the public API. Code here asks `topology`."""
        return twist_in(self.topology)


@dataclass(frozen=True)
class Routed:
    """Exact, for the tables that `export routes` writes."""

    link_load: int
    vcs: int
    mean_hops: float
    gb_per_s_per_chip: float


@dataclass(frozen=True)
class Analysis:
    generation: str
    network: Network
    others: tuple[Network, ...]  # the same shape intact, and in its other wirings
    notes: tuple[str, ...]
    routed: Routed | None = None
    any_wiring_lower_bound: float | None = None  # on the link load of so many cubes
