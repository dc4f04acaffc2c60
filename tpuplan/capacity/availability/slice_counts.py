"""How many slices of one size a pod can run, as an exact distribution."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from math import comb, prod

from tpuplan.capacity.availability.distribution import Distribution, binomial, total
from tpuplan.model.fleet import Pod, State
from tpuplan.model.reliability import CUBE_LINKS, Availability
from tpuplan.model.tolerance import whole_cube_tolerance
from tpuplan.topology.cube import CUBE_CHIPS, CUBE_HOSTS, HOST_CHIPS, SWITCHES, block_mask


@dataclass(frozen=True)
class Stock:
    """A pod, reduced: for each cube in port order, its dead chips and bad links."""

    cubes: tuple[tuple[int, int] | None, ...]  # None for one that is not installed
    switches_down: int
    max_cubes: int

    @cached_property
    def tally(self) -> Counter[tuple[int, int]]:
        return Counter(cube for cube in self.cubes if cube)

    @property
    def installed(self) -> int:
        return self.tally.total()

    def with_more(self, cubes: int) -> "Stock":
        return Stock(self.cubes + ((0, 0),) * cubes, self.switches_down, self.max_cubes)


def new_pod(cubes: int, max_cubes: int) -> Stock:
    return Stock((), 0, max_cubes).with_more(cubes)


def stock_of(pod: Pod) -> Stock:
    cubes = tuple(
        None if pod.state_of(c) is State.INSTALLING else (pod.dead_chips(c.name), pod.bad_links(c))
        for c in pod.cubes
    )
    return Stock(cubes, len(pod.switches_down), pod.generation.max_cubes)


def within_tolerance(parts: int, down: int, up: float, most: float) -> float:
    """The chance that no more than `most` parts are down, with those that already are."""
    working = parts - down
    return sum(
        comb(working, more) * (1 - up) ** more * up ** (working - more)
        for more in range(int(most) - down + 1)
    )


def cube_chance(cube: tuple[int, int] | None, parts: Availability, resilient: bool) -> float:
    """That a cube can join a torus."""
    if cube is None or cube[0]:
        return 0
    most = whole_cube_tolerance(resilient).links
    links_hold = within_tolerance(CUBE_LINKS, cube[1], parts.link, most)
    return parts.cube * parts.host**CUBE_HOSTS * links_hold


def pod_chance(stock: Stock, parts: Availability, resilient: bool) -> float:
    """That a pod's switches allow a torus."""
    most = whole_cube_tolerance(resilient).switches
    return within_tolerance(len(SWITCHES), stock.switches_down, parts.switch, most)


def usable_cubes(stock: Stock, parts: Availability, resilient: bool) -> Distribution:
    cubes = total(
        binomial(n, cube_chance(cube, parts, resilient))
        for cube, n in stock.tally.items()
        if not cube[0]
    )
    return cubes.only_with(pod_chance(stock, parts, resilient))


def switched(
    stocks: Iterable[Stock], chips: int, parts: Availability, resilient: bool = True
) -> Distribution:
    """With optical switches, any usable cubes of a pod form a slice."""
    if chips < CUBE_CHIPS:
        return _blocks(stocks, chips, parts)
    return total(usable_cubes(s, parts, resilient).scaled(per=chips // CUBE_CHIPS) for s in stocks)


def chance_of_one(
    stocks: Iterable[Stock], chips: int, parts: Availability, resilient: bool
) -> float:
    """That some pod can run a slice. It stops once that is as sure as a float can say."""
    none = 1.0
    for stock in stocks:
        if (none := none * (1 - switched([stock], chips, parts, resilient).at_least(1))) < 1e-17:
            break
    return 1 - none


def fixed_blocks(
    stocks: Iterable[Stock], cubes: int, parts: Availability, resilient: bool
) -> Counter[float]:
    """The blocks of a static fleet, counted by the chance that all but their hosts are up."""
    but_hosts = replace(parts, host=1)
    blocks: Counter[float] = Counter()
    for stock in stocks:
        chances = [cube_chance(cube, but_hosts, resilient) for cube in stock.cubes]
        starts = range(0, len(chances) - cubes + 1, cubes)
        blocks.update(prod(sorted(chances[start : start + cubes])) for start in starts)
    return blocks


def working(blocks: Counter[float], cubes: int, host: float) -> Distribution:
    hosts_up = host ** (CUBE_HOSTS * cubes)
    return total(binomial(count, links_up * hosts_up) for links_up, count in blocks.items())


def static(
    stocks: Iterable[Stock], chips: int, parts: Availability, resilient: bool = True
) -> Distribution:
    """With static wiring, a slice needs all of one fixed block. There is no switch to fail."""
    if chips < CUBE_CHIPS:
        return _blocks(stocks, chips, parts)
    cubes = chips // CUBE_CHIPS
    return working(fixed_blocks(stocks, cubes, parts, resilient), cubes, parts.host)


def _blocks(stocks: Iterable[Stock], chips: int, parts: Availability) -> Distribution:
    """Sub-cube slices. The smallest share a host, and so stand or fall together."""
    span = max(chips, HOST_CHIPS)
    up, cubes = parts.host ** (span // HOST_CHIPS), Counter[tuple[int, ...]]()
    for (dead, _), count in sum((s.tally for s in stocks), Counter[tuple[int, int]]()).items():
        spans = (range(start, start + span, chips) for start in range(0, CUBE_CHIPS, span))
        slices = (sum(not dead & block_mask(first, chips) for first in its) for its in spans)
        cubes[tuple(sorted(slices))] += count
    if parts.cube < 1:  # the blocks of one cube no longer fail apart
        return total(
            _working(Counter(slices), up).only_with(parts.cube).repeated(count)
            for slices, count in cubes.items()
        )
    alike = Counter[int]()
    for its, count in cubes.items():
        alike.update({slices: count * its.count(slices) for slices in set(its)})
    return _working(alike, up)


def _working(spans: Counter[int], up: float) -> Distribution:
    """`spans` are counted by the slices that each holds."""
    return total(binomial(count, up).scaled(slices) for slices, count in spans.items())
