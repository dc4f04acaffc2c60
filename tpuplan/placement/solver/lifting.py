"""The rules for evicting or moving running slices, and the room that this gives back."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from tpuplan.model.geometry import CUBE_CHIPS, LEVELS, WHOLE_CUBE, block_mask
from tpuplan.model.plan import Slice, by_pod
from tpuplan.placement.room import Room
from tpuplan.placement.solver.packing import Packing
from tpuplan.placement.space import PodSpace

Amount = LinearExpr | int


class Supply(NamedTuple):
    """A `Room` whose counts may depend on what is lifted, and the most that they can be."""

    healthy: Amount
    degraded: Amount
    blocks: Sequence[Amount]
    widest: Room


class Lifting:
    """Evictions for requests of one priority. With no priority, the start's choices stand."""

    def __init__(self, model: CpModel, start: Packing, priority: int | None) -> None:
        self.model = model
        self.start = start
        self.task = start.task
        self.is_settled = priority is None or not self.task.liftable
        self.evicted: dict[str, Amount] = {}
        self.moved: dict[str, Amount] = dict.fromkeys(sorted(start.moved), 1)
        self.lifted: dict[str, Amount] = {}
        if priority is not None and not self.is_settled:
            self._evict_only_whole_gangs_of_lower_priority(priority)
            self._move_no_more_than_allowed()
        self.tenants = by_pod(self.task.liftable[name] for name in self.lifted)

    def _evict_only_whole_gangs_of_lower_priority(self, priority: int) -> None:
        gangs: dict[str, IntVar] = {}
        for placed in self.task.leave.evictable:
            if placed.request.priority < priority or placed.name in self.start.evicted:
                if placed.request.name not in gangs:
                    gangs[placed.request.name] = self._choice(placed.name in self.start.evicted)
                self.evicted[placed.name] = self.lifted[placed.name] = gangs[placed.request.name]

    def _move_no_more_than_allowed(self) -> None:
        self.moved = {name: self._choice(name in self.start.moved) for name in self.task.move_slots}
        self.model.add(sum(self.moved.values()) <= self.task.leave.moves)
        for name, moved in self.moved.items():
            self.lifted[name] = moved + self.evicted.get(name, 0)
            self.model.add(self.lifted[name] <= 1)

    def supply(self, pod: str) -> Supply:
        if not self.tenants[pod]:
            room = (self.start.rooms if self.is_settled else self.task.rooms)[pod]
            return Supply(room.healthy, room.degraded, room.blocks, room)
        space = self.task.site.spaces[pod]
        # Terms are gathered in lists: `+=` on an OR-Tools sum changes it for all who hold it.
        whole: list[list[Amount]] = [[len(space.healthy)], [len(space.degraded)]]
        blocks: list[list[Amount]] = [[chips] for chips in self.task.rooms[pod].blocks]
        sharing = defaultdict(list)
        for placed in self.tenants[pod]:
            for cube in placed.held:
                if cube not in space.closed:
                    sharing[cube].append(placed)
        for cube, slices in sharing.items():
            made_whole: Amount = 0
            stuck = _stuck_chips(space, cube, slices)
            if not stuck and space.bad_links[cube] < 2:
                made_whole = self._all_lifted(slices)
                whole[space.bad_links[cube]].append(made_whole)
                if slices[0].shape.is_torus:
                    continue
            for level in LEVELS:
                blocks[level] += [self._freed(slices, stuck, 1 << level), -CUBE_CHIPS * made_whole]
        healthy, degraded = map(LinearExpr.sum, whole)
        usable = self._beyond_reserve(space, healthy)
        return Supply(usable, degraded, list(map(LinearExpr.sum, blocks)), self.task.widest[pod])

    def _freed(self, slices: Sequence[Slice], stuck: int, chips: int) -> Amount:
        """The chips of a cube's blocks of one size that only these slices stand on."""
        blocked: Counter[tuple[Slice, ...]] = Counter()
        for first in range(0, CUBE_CHIPS, chips):
            mask = block_mask(first, chips)
            if not mask & stuck and (on := tuple(s for s in slices if s.mask & mask)):
                blocked[on] += chips
        return LinearExpr.sum([total * self._all_lifted(on) for on, total in blocked.items()])

    def _all_lifted(self, slices: Sequence[Slice]) -> Amount:
        if len(slices) == 1:
            return self.lifted[slices[0].name]
        every = self.model.new_bool_var("")
        self.model.add_min_equality(every, [self.lifted[placed.name] for placed in slices])
        return every

    def _beyond_reserve(self, space: PodSpace, healthy: Amount) -> Amount:
        reserve = 0 if self.task.spares else space.reserve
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


def _stuck_chips(space: PodSpace, cube: str, liftable: Sequence[Slice]) -> int:
    taken = space.taken[cube]
    for placed in liftable:
        taken &= ~placed.mask
    return (space.dead[cube] | taken) & WHOLE_CUBE
