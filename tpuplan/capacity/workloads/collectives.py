"""What a collective costs a group of devices, while all the groups like it do the same."""

from dataclasses import dataclass
from functools import lru_cache
from math import prod

from tpuplan.capacity.workloads.device_mesh import CORE, Extents
from tpuplan.model.generation import Generation
from tpuplan.network.torus import loads
from tpuplan.results.network import Network
from tpuplan.topology.shape import Shape
from tpuplan.topology.torus import Torus, twist_in
from tpuplan.topology.twist import Twist

_CORE_LINKS = 6  # Google gives the link between a tpu7x chip's halves as six times an ICI link


@dataclass(frozen=True)
class Group:
    """Sizes are the bytes on one device, after a gather or before an all-to-all."""

    chips: int
    cores: int  # its devices on one chip
    groups_a_chip: int  # these share the chip's links
    links: float  # that one of its chips can send on
    link_load: float  # on the busiest link, when each of its chips sends each other one unit
    hops: int  # between its farthest chips
    link_rate: float  # bytes a second

    def gather_seconds(self, size: float) -> float:
        """An all-gather or a reduce-scatter. A chip fetches once for both of its devices."""
        fetched = size * self.groups_a_chip * (self.chips - 1) / self.chips
        return max(fetched and fetched / (self.links * self.link_rate), self._inside_chip(size))

    def all_to_all_seconds(self, size: float) -> float:
        to_each_chip = size * self.cores * self.groups_a_chip / self.chips
        return max(to_each_chip * self.link_load / self.link_rate, self._inside_chip(size))

    def hand_on_seconds(self, size: float) -> float:
        """Each device sends to the next one of its group."""
        if self.chips == 1:
            return self.cores * self._inside_chip(size)
        return size * self.groups_a_chip / (min(self.links, 1) * self.link_rate)

    def _inside_chip(self, size: float) -> float:
        """This link works at the same time as the others, so the slower sets the pace."""
        return size * (self.cores - 1) / self.cores / (_CORE_LINKS * self.link_rate)


def best_group(devices: int, chip: Generation) -> Group:
    """No layout of so many devices is faster."""
    chips = max(1, devices // chip.devices_per_chip)
    return Group(chips, 1, 1, 6, (chips - 1) / 6, 0, chip.link_gb_per_s * 1e9)


def group_of(network: Network, members: Extents, stretch: Extents, devices_per_chip: int) -> Group:
    if prod(members[:CORE]) == network.shape.chips and network.shape.is_whole_cubes:
        links, load, hops = 6.0, network.all_to_all.link_load, network.diameter
    else:
        links, load, hops = _part_of_slice(network, members[:CORE], stretch[:CORE])
    cores, rate = members[CORE], network.link_gb_per_s * 1e9
    return Group(prod(members[:CORE]), cores, devices_per_chip // cores, links, load, hops, rate)


def _part_of_slice(
    network: Network, members: Extents, stretch: Extents
) -> tuple[float, float, int]:
    x, y, z = whole = [n == length for n, length in zip(members, network.shape, strict=True)]
    closed = network.topology.closed_axes((x, y, z))
    used = [axis for axis, count in enumerate(members) if count > 1]
    links, load, hops = 0.0, 0.0, 0
    for axis in used:
        count = members[axis]
        spacing = stretch[axis] // count  # so many groups are interleaved, and share each link
        is_ring = closed[axis] and stretch[axis] == network.shape[axis]
        links += (1 + is_ring) / spacing
        across_middle = prod(members) / count * (count // 2) * (count - count // 2)
        load = max(load, across_middle * spacing / (1 + is_ring))
        hops += spacing * (count // 2 if is_ring else count - 1)
    if len(used) == 2 and all(whole[axis] and closed[axis] for axis in used):
        xy, xz, yz = twist_in(network.topology)
        load, hops = _plane(Shape(*members), Twist(xy * (x and y), xz * (x and z), yz * (y and z)))
    return links, load, hops


@lru_cache(maxsize=1024)
def _plane(shape: Shape, twist: Twist) -> tuple[float, int]:
    """A plane that closes on itself is a torus of its own, with the slice's twist in that plane."""
    torus = Torus(shape, twist)
    return float(loads.link_load(torus)[0]), int(loads.distances(torus).max())
