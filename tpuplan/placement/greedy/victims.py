"""The cheapest slices to evict so that one claim fits.

It walks the cubes, and keeps the cheapest set of victims for each amount of room. A gang that also
stands on later cubes is carried along, so that it is paid for once. That is exact, unless there are
so many such sets that some must be dropped.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice
from typing import NamedTuple

from tpuplan.model.tolerance import RESILIENT
from tpuplan.placement.inventory.free_counts import Need
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.policy import harm, harm_weights
from tpuplan.topology.cube import CUBE_CHIPS, WHOLE_CUBE, block_mask, free_blocks

_MOST_WAYS = 64  # to clear one cube, and to reach one amount of room

# The room so far, the spares that the pod lacks, and the victims that stand on later cubes too.
_RoomSoFar = tuple[int, int, int]


class Tenant(NamedTuple):
    """A slice that may be evicted."""

    name: Hashable
    gang: Hashable
    slack: int  # how many of its gang may go before all must
    priority: int
    chips: int
    pod: str
    cubes: Sequence[str]
    mask: int


class Victims:
    """For a run of claims. Tell it of each pod that changes."""

    def __init__(self, tenants: Iterable[Tenant], *, spares: bool = False) -> None:
        self.spares = spares
        self._gangs: defaultdict[Hashable, list[Tenant]] = defaultdict(list)
        self._in_pod: defaultdict[str, dict[Hashable, None]] = defaultdict(dict)
        self._known: defaultdict[str, dict[Need, list[Tenant] | None]] = defaultdict(dict)
        for tenant in tenants:
            self._gangs[tenant.gang].append(tenant)
            self._in_pod[tenant.pod][tenant.gang] = None

    def cheapest(self, need: Need, count: int, spaces: Sequence[FreeCubes]) -> list[Tenant] | None:
        """For so many slices, in any of these pods. None if no evictions would do."""
        if count > 1:
            return self._search(need, count, spaces)
        for space in spaces:
            if need not in (known := self._known[space.pod.name]):
                known[need] = self._search(need, 1, [space])
        ways = (self._known[space.pod.name][need] for space in spaces)
        return min((way for way in ways if way is not None), key=harm, default=None)

    def note(self, gone: Sequence[Tenant], changed: Iterable[str]) -> None:
        pods = set(changed)
        for gang in {tenant.gang for tenant in gone}:
            pods.update(tenant.pod for tenant in self._gangs[gang])
            left = [tenant for tenant in self._gangs[gang] if tenant not in gone]
            lost = len(self._gangs[gang]) - len(left)
            self._gangs[gang] = [tenant._replace(slack=tenant.slack - lost) for tenant in left]
        for pod in pods:
            self._known.pop(pod, None)

    def _search(self, need: Need, count: int, spaces: Sequence[FreeCubes]) -> list[Tenant] | None:
        gangs = dict.fromkeys(gang for space in spaces for gang in self._in_pod[space.pod.name])
        tenants = [tenant for gang in gangs for tenant in self._gangs[gang]]
        chosen = _Walk(tenants, need, count, self.spares).through(spaces)
        return None if chosen is None else [tenants[index] for index in _bits(chosen)]


class _Walk:
    """A set of tenants is a number, with a bit for each. Room is counted in cubes for a torus, and
    in blocks of its size for a smaller slice."""

    def __init__(self, tenants: Sequence[Tenant], need: Need, count: int, spares: bool) -> None:
        self.tenants, self.need, self.count, self.spares = tenants, need, count, spares
        self.weights, self.size = harm_weights(tenants), need.cubes or 1
        self.a_cube = 1 if need.cubes else CUBE_CHIPS // need.chips
        self.gangs: defaultdict[Hashable, int] = defaultdict(int)
        self.on_cube: defaultdict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for index, tenant in enumerate(tenants):
            self.gangs[tenant.gang] |= 1 << index
            for cube in tenant.cubes:
                self.on_cube[tenant.pod][cube] |= 1 << index
        self.states: dict[_RoomSoFar, tuple[int, int]] = {
            (0, 0, 0): (0, 0)
        }  # each cost, and victims
        self.best: tuple[int, int] | None = None

    def through(self, spaces: Sequence[FreeCubes]) -> int | None:
        steps = [list(self._cubes_by_tenants(space).items()) for space in spaces]
        later, gangs = [], 0
        for on, _ in reversed([step for its in steps for step in its]):
            later.append(gangs)
            for index in _bits(on):
                gangs |= self.gangs[self.tenants[index].gang]
        for space, its in zip(spaces, steps, strict=True):
            self._enter(space)
            for on, cubes in its:
                self._pass(space, cubes, on, later.pop())
        return self.best[1] if self.best else None

    def _cubes_by_tenants(self, space: FreeCubes) -> dict[int, list[str]]:
        found, on_cube = defaultdict(list), self.on_cube[space.pod.name]
        for cube in sorted(on_cube.keys() - space.closed, key=space.order.__getitem__):
            found[on_cube[cube]].append(cube)
        return found

    def _enter(self, space: FreeCubes) -> None:
        """What is left over in one pod is of no use in the next."""
        room, need = space.room(spares=self.spares), self.need
        lacking = 0 if self.spares else max(0, space.reserve - len(space.healthy))
        free = room.capacity(need._replace(chips=CUBE_CHIPS) if need.cubes else need)
        before, self.states = self.states, {}
        for (got, _, carried), way in before.items():
            self._keep((got - got % self.size + free, lacking, carried), *way)

    def _pass(self, space: FreeCubes, cubes: Sequence[str], on: int, later: int) -> None:
        @cache
        def worth(gone: int) -> tuple[int, int]:
            freed = sum(self.tenants[index].mask for index in _bits(gone))
            found = [self._worth(space, cube, space.free_chips(cube) | freed) for cube in cubes]
            return sum(healthy for healthy, _ in found), sum(rest for _, rest in found)

        ways = self._ways_to_clear(space, cubes[0], on)
        before, self.states = self.states, {}
        for (got, lacking, _), (cost, victims) in before.items():
            for way in ways:
                more = self._with_gangs(victims, way) ^ victims
                healthy, rest = worth((victims | more) & on)
                spares = min(lacking, healthy)
                gain = (healthy - spares) * self.a_cube + rest - worth(0)[1]
                self._keep(
                    (got + gain, lacking - spares, (victims | more) & later),
                    cost + sum(self.weights[index] for index in _bits(more)),
                    victims | more,
                )
        if len(self.states) > _MOST_WAYS:
            ranked = sorted(self.states.items(), key=lambda item: (item[0][:2], item[1][0]))
            groups = (group for _, group in groupby(ranked, lambda item: item[0][:2]))
            self.states = dict(item for group in groups for item in islice(group, _MOST_WAYS))

    def _keep(self, state: _RoomSoFar, cost: int, victims: int) -> None:
        if self.best and cost >= self.best[0]:
            return
        if state[0] >= self.count * self.size:
            self.best = cost, victims
        elif state not in self.states or cost < self.states[state][0]:
            self.states[state] = cost, victims

    def _worth(self, space: FreeCubes, cube: str, free: int) -> tuple[int, int]:
        """Whether it is then healthy, and if not, the room that it gives."""
        free &= ~(space.dead[cube] | space.held.get(cube, 0))
        if free == WHOLE_CUBE and RESILIENT.takes_cube(space.bad_links[cube]):
            return (0, self.a_cube * self.need.resilient) if space.bad_links[cube] else (1, 0)
        blocks = () if self.need.cubes else free_blocks(free)
        return 0, sum(chips // self.need.chips for chips, _ in blocks)

    def _ways_to_clear(self, space: FreeCubes, cube: str, on: int) -> list[int]:
        """Nobody, everybody, or those on some of its blocks."""
        ways, chips = {0: None}, self.need.chips
        if not self.need.cubes and on.bit_count() > 1:
            masks = (block_mask(first, chips) for first in range(0, CUBE_CHIPS, chips))
            blocks = dict.fromkeys(
                sum(1 << index for index in _bits(on) if self.tenants[index].mask & mask)
                for mask in masks
            )
            for _ in range(min(self.count, len(blocks))):
                if len(ways) < _MOST_WAYS:
                    ways |= {way | block: None for way in ways for block in blocks}
        return list(ways | {on: None})

    def _with_gangs(self, victims: int, more: int) -> int:
        victims |= more
        for index in _bits(more):
            tenant = self.tenants[index]
            if (victims & (gang := self.gangs[tenant.gang])).bit_count() > tenant.slack:
                victims |= gang
        return victims


def _bits(number: int) -> Iterator[int]:
    while number:
        lowest = number & -number
        yield lowest.bit_length() - 1
        number ^= lowest
