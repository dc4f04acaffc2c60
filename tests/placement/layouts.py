"""Every way to lay slices on the chips of a small fleet, by the manual's rules and no solver."""

from collections import namedtuple
from functools import cache
from itertools import combinations, product

CHIPS = frozenset(product(range(4), repeat=3))
Cube = namedtuple("Cube", "free links")


def box(origin, sides):
    return frozenset(product(*(range(o, o + s) for o, s in zip(origin, sides, strict=True))))


def host_chips(number):
    return box(((number - 1) // 8 * 2, (number - 1) // 4 % 2 * 2, (number - 1) % 4), (2, 2, 1))


def sides_of(request):
    return tuple(map(int, str(request.shape).split("x")))


@cache
def blocks(sides):
    return [box(origin, sides) for origin in product(*(range(0, 4, side) for side in sides))]


def is_healthy(cube):
    return cube.free == CHIPS and not cube.links


class Floor:
    """Pods and failures as `write_fleet` takes them, and the slices that stand on them."""

    def __init__(self, pods, failed=(), slices=()):
        self.pods = {p["name"]: p for p in pods}
        self.down = dict.fromkeys(self.pods, 0)
        self.cubes = {
            (p["name"], f"c{n + 1}"): Cube(CHIPS, 0) for p in pods for n in range(p["cubes"])
        }
        for failure in failed:
            self._fail(*failure.replace("/", " ").split())
        for placed in slices:
            chips = box(placed.origin, sides_of(placed)) if placed.origin else CHIPS
            self.cubes = taken(self.cubes, [(placed.pod, cube) for cube in placed.held], chips)

    def _fail(self, kind, home, name, part=None):
        if kind == "switch":
            self.down[home] += 1
        elif kind == "link":
            cube = self.cubes[home, name]
            self.cubes[home, name] = cube._replace(links=cube.links + 1)
        else:
            chips = CHIPS
            if part:
                is_host = kind == "host"
                chips = host_chips(int(part[1:])) if is_host else {tuple(map(int, part[::2]))}
            self.cubes = taken(self.cubes, [(home, name)], chips)

    def domain(self, home):
        return self.pods[home]["generation"], self.pods[home].get("zone")

    def healthy(self, home, cubes):
        return sum(is_healthy(cube) for at, cube in cubes.items() if at[0] == home)

    def homes(self, request):
        return [home for home in self.pods if home in (request.pods or self.pods)]

    def spots(self, request, home, cubes, spares=False, size=None):
        """Each place for one slice in a pod, with what is then left. Like cubes count once."""
        here = {at: cube for at, cube in cubes.items() if at[0] == home}
        if not request.shape.is_whole_cubes:
            kinds = {cube: at for at, cube in here.items()}
            fitting = product(kinds.items(), blocks(sides_of(request)))
            ways = [([at], block) for (cube, at), block in fitting if block <= cube.free]
        elif self.down[home] <= request.resilient:
            usable = [
                a for a, c in here.items() if c.free == CHIPS and c.links <= request.resilient
            ]
            chosen = combinations(usable, size or request.shape.cubes)
            ways = {sum(here[at].links for at in ats): (ats, CHIPS) for ats in chosen}.values()
        else:
            ways = []
        keep = 0 if spares else min(self.pods[home].get("spares", 0), self.healthy(home, cubes))
        for ats, chips in ways:
            if self.healthy(home, left := taken(cubes, ats, chips)) >= keep:
                yield ats, left

    def layouts(self, wanted, cubes=None, spares=False):
        """`wanted` has, for each slice, its request, its possible pods, and maybe its cubes."""
        cubes = cubes or self.cubes
        if not wanted:
            yield [], cubes
            return
        (request, homes, *size), *rest = wanted
        for home in homes:
            for ats, left in self.spots(request, home, cubes, spares, *size):
                for others, last in self.layouts(rest, left, spares):
                    yield [(request, ats), *others], last

    def fits(self, wanted, spares=False):
        largest_first = sorted(wanted, key=lambda entry: -entry[0].shape.chips)
        return next(self.layouts(largest_first, spares=spares), None) is not None

    def ways_to_admit(self, request):
        """Each list of slices that would satisfy a request, for `layouts`."""
        homes = self.homes(request)
        if request.count == 1:
            return [[(request, homes)]]
        return [
            [(request, [home for home in homes if self.domain(home) == domain])] * size
            for domain in dict.fromkeys(map(self.domain, homes))
            for size in range(request.min_count or request.count, request.count + 1)
        ]


def taken(cubes, ats, chips):
    return cubes | {at: cubes[at]._replace(free=cubes[at].free - chips) for at in ats}
