"""A strict optical switch that obeys exported scripts, and the circuits that a torus needs."""

import json
import re
from functools import cache
from itertools import product

from tests.oracles import torus_graph
from tests.support import calls


class ModelSwitch:
    """Refuses a busy port, a port that it lacks, and the removal of a circuit that it lacks."""

    def __init__(self, ports):
        self.ports = ports
        self.pairs = set()

    def add(self, north, south):
        assert 1 <= north <= self.ports and 1 <= south <= self.ports, f"no N{north} or S{south}"
        assert all(north != n and south != s for n, s in self.pairs), f"N{north}-S{south} is busy"
        self.pairs.add((north, south))

    def remove(self, north, south):
        assert (north, south) in self.pairs, f"no circuit N{north}-S{south}"
        self.pairs.remove((north, south))


class SonicSwitch(ModelSwitch):
    def obey(self, script):
        for words in calls(script, "config"):
            match words:
                case ["ocs", "cross-connect", "delete", name]:
                    self.remove(*self._pair(name))
                case ["ocs", "cross-connect", "add", names, "safe"]:
                    for name in names.split(","):
                        self.add(*self._pair(name))
                case _:
                    raise AssertionError(f"unknown command {words}")

    def _pair(self, name):
        return map(int, re.fullmatch(r"(\d+)A-(\d+)B", name).groups())


class PolatisSwitch(ModelSwitch):
    TABLE = "SWITCH/api/data/optical-switch:cross-connects"

    def obey(self, script):
        for words in calls(script, "curl", "SWITCH"):
            method = words[words.index("-X") + 1]
            (url,) = (word for word in words if word.startswith(self.TABLE))
            if method == "DELETE":
                north = int(url.removeprefix(f"{self.TABLE}/pair="))
                self.remove(north, dict(self.pairs).get(north))
            else:
                assert (method, url) == ("POST", self.TABLE)
                for pair in json.loads(words[words.index("--data") + 1])["optical-switch:pair"]:
                    self.add(pair["ingress"], pair["egress"] - self.ports)


SWITCHES = ["".join(name) for name in product("xyz", "0123", "0123")]


@cache
def optical_links(shape, twist=(0, 0, 0)):
    """Each link that leaves a cube: its switch, and the grid positions of its + and - ends."""
    grid = list(product(*(range(length // 4) for length in shape)))
    links = []
    for edge in torus_graph(shape, twist).edges:
        for plus, minus in (edge, edge[::-1]):
            for axis in range(3):
                if (plus[axis] % 4, minus[axis] % 4) == (3, 0):
                    face = "".join(str(at % 4) for other, at in enumerate(plus) if other != axis)
                    ends = (grid.index(tuple(at // 4 for at in chip)) for chip in (plus, minus))
                    links.append(("xyz"[axis] + face, *ends))
    assert len(links) == 48 * len(grid)
    return links


def fibre_pairs(placed):
    """For a slice in a plan's JSON: each link's switch, + cube and - cube. A mesh has none."""
    if placed["wiring"] == "mesh":
        return []
    shape = tuple(map(int, placed["shape"].split("x")))
    twist = tuple(placed["twist"][key] for key in ("xy", "xz", "yz"))
    cubes = placed["cubes"]
    return [
        (switch, cubes[plus], cubes[minus])
        for switch, plus, minus in optical_links(shape, twist)
        if cubes[plus] and cubes[minus]
    ]


def port_of(home, cube, switch, side):
    """Where a fibre lands, for a pod as the fleet file has it."""
    patches = {patch["link"]: patch["port"] for patch in home.get("patches", ())}
    own = next(each["port"] for each in home["cubes"] if each["name"] == cube)
    return patches.get(f"{cube}/{switch}{side}", own)
