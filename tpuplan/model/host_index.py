"""A fleet's hosts, found by the names that other systems give them."""

from collections import Counter

from tpuplan.model.fleet import Cube, Fleet, Pod
from tpuplan.text.names import fold

HostPlace = tuple[Pod, Cube, int]


class HostIndex:
    """A name matches with a domain added or taken off, where that can mean only one host."""

    def __init__(self, fleet: Fleet) -> None:
        self.fleet = fleet
        self.names = [name for pod in fleet.pods for cube in pod.cubes for name in cube.hosts]
        counts = Counter(map(_short, self.names))
        self._by_short = {_short(name): name for name in self.names if counts[_short(name)] == 1}

    def find(self, name: str) -> HostPlace | None:
        if found := self.fleet.host(name):
            return found
        ours = self._by_short.get(_short(name))
        return self.fleet.host(ours) if ours and not ("." in ours and "." in name) else None


def _short(name: str) -> str:
    return fold(name).partition(".")[0]
