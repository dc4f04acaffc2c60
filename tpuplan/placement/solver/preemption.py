"""The constraints for evicting or moving running slices, and the room that this gives back."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from tpuplan.model.plan import Slice, by_pod
from tpuplan.model.tolerance import RESILIENT
from tpuplan.placement.inventory.free_counts import FreeCounts
from tpuplan.placement.inventory.free_cubes import FreeCubes
from tpuplan.placement.solver.packing import Packing
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS, WHOLE_CUBE, block_mask

Amount = LinearExpr | int


class Supply(NamedTuple):
    """`FreeCounts` that may depend on what is displaced, and the most that they can be."""

    healthy: Amount
    degraded: Amount
    blocks: Sequence[Amount]
    widest: FreeCounts


class Preemption:
    """Evictions for requests of one priority. With no priority, the start's choices stand."""

    def __init__(self, model: CpModel, start: Packing, priority: int | None) -> None:
        self.model = model
        self.start = start
        self.instance = start.instance
        self.is_settled = priority is None or not self.instance.displaceable
        self.evicted: dict[str, Amount] = {}
        self.moved: dict[str, Amount] = dict.fromkeys(sorted(start.moved), 1)
        self.displaced: dict[str, Amount] = {}
        if priority is not None and not self.is_settled:
            self._evict_only_whole_gangs_of_lower_priority(priority)
            self._move_no_more_than_allowed()
        self.tenants = by_pod(self.instance.displaceable[name] for name in self.displaced)

    def _evict_only_whole_gangs_of_lower_priority(self, priority: int) -> None:
        gangs: dict[str, IntVar] = {}
        for placed in self.instance.budget.evictable:
            if placed.request.priority < priority or placed.name in self.start.evicted:
                if placed.request.name not in gangs:
                    gangs[placed.request.name] = self._choice(placed.name in self.start.evicted)
                self.evicted[placed.name] = self.displaced[placed.name] = gangs[placed.request.name]

    def _move_no_more_than_allowed(self) -> None:
        self.moved = {
            name: self._choice(name in self.start.moved) for name in self.instance.move_slots
        }
        self.model.add(sum(self.moved.values()) <= self.instance.budget.moves)
        for name, moved in self.moved.items():
            self.displaced[name] = moved + self.evicted.get(name, 0)
            self.model.add(self.displaced[name] <= 1)

    def highest(self, ranks: Mapping[str, int]) -> Amount:
        """No less than the rank of any of these slices that is displaced."""
        top = self.model.new_int_var(0, max(ranks.values()), "")
        for name, rank in ranks.items():
            if name in self.displaced:
                self.model.add(top >= rank * self.displaced[name])
        return top

    def supply(self, pod: str) -> Supply:
        if not self.tenants[pod]:
            room = (self.start.rooms if self.is_settled else self.instance.rooms)[pod]
            return Supply(room.healthy, room.degraded, room.blocks, room)
        space = self.instance.occupancy.spaces[pod]
        # Terms are gathered in lists: `+=` on an OR-Tools sum changes it for all who hold it.
        whole: list[list[Amount]] = [[len(space.healthy)], [len(space.degraded)]]
        blocks: list[list[Amount]] = [[chips] for chips in self.instance.rooms[pod].blocks]
        sharing = defaultdict(list)
        for placed in self.tenants[pod]:
            for cube in placed.held:
                if cube not in space.closed:
                    sharing[cube].append(placed)
        for cube, slices in sharing.items():
            made_whole: Amount = 0
            stuck = _stuck_chips(space, cube, slices)
            if not stuck and RESILIENT.takes_cube(space.bad_links[cube]):
                made_whole = self._all_displaced(slices)
                whole[space.bad_links[cube] > 0].append(made_whole)
                if slices[0].shape.is_whole_cubes:
                    continue
            for level in LEVELS:
                blocks[level] += [self._freed(slices, stuck, 1 << level), -CUBE_CHIPS * made_whole]
        healthy, degraded = map(LinearExpr.sum, whole)
        usable = self._beyond_reserve(space, healthy)
        return Supply(
            usable, degraded, list(map(LinearExpr.sum, blocks)), self.instance.widest[pod]
        )

    def _freed(self, slices: Sequence[Slice], stuck: int, chips: int) -> Amount:
        """The chips of a cube's blocks of one size that only these slices stand on."""
        blocked: Counter[tuple[Slice, ...]] = Counter()
        for first in range(0, CUBE_CHIPS, chips):
            mask = block_mask(first, chips)
            if not mask & stuck and (on := tuple(s for s in slices if s.mask & mask)):
                blocked[on] += chips
        return LinearExpr.sum([total * self._all_displaced(on) for on, total in blocked.items()])

    def _all_displaced(self, slices: Sequence[Slice]) -> Amount:
        if len(slices) == 1:
            return self.displaced[slices[0].name]
        every = self.model.new_bool_var("")
        self.model.add_min_equality(every, [self.displaced[placed.name] for placed in slices])
        return every

    def _beyond_reserve(self, space: FreeCubes, healthy: Amount) -> Amount:
        reserve = 0 if self.instance.spares else space.reserve
        if len(space.healthy) >= reserve:
            return healthy - reserve
        usable = self.model.new_int_var(0, len(space.order), "")
        self.model.add_max_equality(usable, [0, healthy - reserve])
        return usable

    def _choice(self, hint: bool) -> IntVar:
        choice = self.model.new_bool_var("")
        self.model.add_hint(choice, hint)
        return choice

    def solution(self, solver: CpSolver) -> tuple[frozenset[str], frozenset[str]]:
        if self.is_settled:
            return self.start.evicted, self.start.moved
        evicted, moved = (
            frozenset(name for name, choice in choices.items() if solver.value(choice))
            for choices in (self.evicted, self.moved)
        )
        return evicted, moved


def _stuck_chips(space: FreeCubes, cube: str, displaceable: Sequence[Slice]) -> int:
    taken = space.taken[cube]
    for placed in displaceable:
        taken &= ~placed.mask
    return (space.dead[cube] | space.held.get(cube, 0) | taken) & WHOLE_CUBE
