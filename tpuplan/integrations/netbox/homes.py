"""Which pod and cube a NetBox rack is, and which port a new one gets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

from tpuplan.integrations.netbox.export import DeviceRow
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.observation import SeenCube
from tpuplan.text.names import fold, natural

Rack = tuple[str, str, str, str]


def rack_of(device: DeviceRow) -> Rack:
    pod, site, location, name = (fold(device[key]) for key in ("pod", "site", "location", "cube"))
    return pod, site, location, name


class Homes:
    def __init__(self, fleet: Fleet, default_pod: str, racks: Iterable[Rack]) -> None:
        self.fleet, self.default_pod = fleet, default_pod
        self.uses = Counter(name for _, name in {(rack[1], rack[3]) for rack in racks})
        self.pods_by_site: dict[str, set[str]] = {}

    def settle(self, device: DeviceRow, pod: str) -> None:
        """A new rack joins the pod that the others of its site are in."""
        self.pods_by_site.setdefault(fold(device["site"]), set()).add(pod)

    def known_pod(self, device: DeviceRow) -> Pod | None:
        """The pod that already has a cube of this rack's name."""
        named = device["pod"] or self.default_pod
        if named or self.fleet.pod(device["site"]):
            pods = [self.fleet.pod(named or device["site"])]
        else:  # a name that two sites use could be either's
            pods = list(self.fleet.pods) if self.uses[fold(device["cube"])] == 1 else []
        homes = [pod for pod in pods if pod and pod.cube(device["cube"])]
        return homes[0] if len(homes) == 1 else None

    def new_pod(self, device: DeviceRow) -> str:
        neighbours = self.pods_by_site.get(fold(device["site"]), set())
        if name := device["pod"] or self.default_pod:
            return name
        if len(neighbours) == 1 and not self.fleet.pod(device["site"]):
            return min(neighbours)
        return device["site"] or (self.fleet.pods[0].name if len(self.fleet.pods) == 1 else "")


def assume_ports(cubes: Sequence[SeenCube], known: Pod | None) -> None:
    """Cube cN gets port N. Others get one only in a new pod, where no circuit can be harmed."""
    used = {cube.port for cube in cubes} | set(known.cubes_by_port if known else ())
    portless = sorted((cube for cube in cubes if not cube.port), key=lambda c: natural(c.name))
    for cube in portless:
        number = re.fullmatch(r"c0*([1-9][0-9]?|1[0-2][0-9])", fold(cube.name))
        if number and int(number[1]) not in used:
            cube.port = int(number[1])
            used.add(cube.port)
    free = (port for port in count(1) if port not in used)
    for cube in () if known else portless:
        cube.port = cube.port or next(free)
