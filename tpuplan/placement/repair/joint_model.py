"""All the repairs as one CP-SAT model: each slice is mended in place, moves whole, or waits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from tpuplan.placement.inventory.free_counts import FreeCounts, Need
from tpuplan.placement.repair.casualties import Casualty, Choice
from tpuplan.placement.solver.preemption import Amount
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS


class _Movers(NamedTuple):
    """Slices that are alike once they have left their pods, and so are only counted."""

    priority: int
    need: Need
    pods: tuple[str, ...]


class JointModel:
    def __init__(self, casualties: Sequence[Casualty], rooms: Mapping[str, FreeCounts]) -> None:
        self.model, self.casualties, self.rooms = CpModel(), casualties, rooms
        self.stays: dict[str, IntVar] = {}
        self.moves: dict[str, IntVar] = {}
        self.arrivals: dict[_Movers, dict[str, IntVar]] = {}
        self.degraded: dict[tuple[str, int], IntVar] = {}
        self._at_home: defaultdict[str, list[Casualty]] = defaultdict(list)
        self._homes = {casualty.placed.name: casualty.placed.pod for casualty in casualties}
        self._alike: defaultdict[_Movers, list[str]] = defaultdict(list)
        self._uses: dict[str, defaultdict[int, list[tuple[Need, IntVar]]]] = {
            pod: defaultdict(list) for pod in rooms
        }
        for casualty in casualties:
            self._at_home[casualty.placed.pod].append(casualty)
        self._widest = {pod: self._room_if_all_left(pod) for pod in rooms}
        for casualty in casualties:
            self._one_fate(casualty)
        for movers, names in self._alike.items():
            self._movers_arrive(movers, names)
        for pod in rooms:
            self._enough_room(pod)

    def _room_if_all_left(self, pod: str) -> FreeCounts:
        parts = [self.rooms[pod], *(casualty.freed for casualty in self._at_home[pod])]
        return FreeCounts(
            sum(part.healthy for part in parts),
            sum(part.degraded for part in parts),
            tuple(sum(max(0, part.blocks[level]) for part in parts) for level in LEVELS),
            self.rooms[pod].switch_down,
        )

    def _one_fate(self, casualty: Casualty) -> None:
        name, home = casualty.placed.name, casualty.placed.pod
        if casualty.runs_at_home:
            self.stays[name] = self.model.new_bool_var("")
            self._uses[home][casualty.priority].append((casualty.lacking, self.stays[name]))
        pods = tuple(pod for pod in casualty.pods if self._widest[pod].capacity(casualty.whole))
        if any(pod != home for pod in pods):
            self.moves[name] = self.model.new_bool_var("")
            self._alike[_Movers(casualty.priority, casualty.whole, pods)].append(name)
        self.model.add(self._runs(casualty) <= 1)

    def _movers_arrive(self, movers: _Movers, names: Sequence[str]) -> None:
        counts = self.arrivals[movers] = {}
        for pod in movers.pods:
            most = min(len(names), self._widest[pod].capacity(movers.need))
            counts[pod] = self.model.new_int_var(0, most, "")
            self._uses[pod][movers.priority].append((movers.need, counts[pod]))
        moved = LinearExpr.sum([self.moves[name] for name in names])
        self.model.add(sum(counts.values()) == moved)
        for pod in counts:  # nobody moves to its own pod
            if leaving := [self.moves[name] for name in names if self._homes[name] == pod]:
                self.model.add(counts[pod] + LinearExpr.sum(leaving) <= moved)

    def _enough_room(self, pod: str) -> None:
        """From the lowest priority up, so that a slice never has the cubes of a higher one."""
        room, widest, uses = self.rooms[pod], self._widest[pod], self._uses[pod]
        healthy: list[Amount] = [room.healthy]
        degraded: list[Amount] = [room.degraded]
        blocks: list[list[Amount]] = [[chips] for chips in room.blocks]
        givers = [casualty for casualty in self._at_home[pod] if casualty.may_give]
        for casualty in self._at_home[pod]:
            for gain, fates in (casualty.leftovers, self.stays), (casualty.freed, self.moves):
                if (fate := fates.get(casualty.placed.name)) is not None:
                    healthy.append(gain.healthy * fate)
                    degraded.append(gain.degraded * fate)
                    for level in LEVELS:
                        blocks[level] += [gain.blocks[level] * fate] if gain.blocks[level] else []
        for priority in sorted(uses):
            for giver in [giver for giver in givers if giver.priority <= priority]:
                givers.remove(giver)
                healthy.append(giver.freed.healthy * (1 - self._runs(giver)))
                degraded.append(giver.freed.degraded * (1 - self._runs(giver)))
            healthy += [-need.cubes * count for need, count in uses[priority] if need.cubes]
            if widest.degraded:
                taken = self.model.new_int_var(0, widest.degraded, "")
                bearable = [n.cubes * count for n, count in uses[priority] if n.resilient]
                self.model.add(taken <= LinearExpr.sum(bearable))
                self.degraded[pod, priority] = taken
                healthy.append(taken)
                degraded.append(-taken)
            if meshes := [(need, count) for need, count in uses[priority] if not need.cubes]:
                self._split_cubes(
                    meshes, blocks, (healthy, widest.healthy), (degraded, widest.degraded)
                )
            self.model.add(LinearExpr.sum(healthy) >= 0)
            self.model.add(LinearExpr.sum(degraded) >= 0)

    def _split_cubes(
        self,
        meshes: Sequence[tuple[Need, IntVar]],
        blocks: Sequence[list[Amount]],
        *stocks: tuple[list[Amount], int],
    ) -> None:
        for left, most in stocks:
            if most:
                split = self.model.new_int_var(0, most, "")
                left.append(-split)
                for level in LEVELS:
                    blocks[level].append(CUBE_CHIPS * split)
        for level in LEVELS:
            blocks[level].extend(-n.chips * count for n, count in meshes if level in n.levels)
            self.model.add(LinearExpr.sum(blocks[level]) >= 0)

    def _runs(self, casualty: Casualty) -> Amount:
        return self.stays.get(casualty.placed.name, 0) + self.moves.get(casualty.placed.name, 0)

    def chips(self, priority: int, unit: int) -> LinearExpr:
        equals = (casualty for casualty in self.casualties if casualty.priority == priority)
        return LinearExpr.sum([c.whole.chips // unit * self._runs(c) for c in equals])

    def upheaval(self) -> LinearExpr:
        """The moves, then the degraded cubes, then the cubes that are swapped in."""
        swaps = [
            (c.lacking.cubes, self.stays[c.placed.name]) for c in self.casualties if c.runs_at_home
        ]
        a_degraded = 1 + sum(cubes for cubes, _ in swaps)
        a_move = a_degraded * (1 + sum(room.degraded for room in self._widest.values()))
        return LinearExpr.sum(
            [
                *(a_move * move for move in self.moves.values()),
                *(a_degraded * cubes for cubes in self.degraded.values()),
                *(cubes * stays for cubes, stays in swaps),
            ]
        )

    def choice(self, solver: CpSolver) -> Choice:
        homes = self._homes
        choice = Choice({name: homes[name] for name, x in self.stays.items() if solver.value(x)})
        for movers, counts in self.arrivals.items():
            names = [name for name in self._alike[movers] if solver.value(self.moves[name])]
            pods = [pod for pod, count in counts.items() for _ in range(solver.value(count))]
            for at, name in enumerate(names):
                if pods[at] == (home := homes[name]):
                    other = next(i for i, n in enumerate(names) if home not in (pods[i], homes[n]))
                    pods[at], pods[other] = pods[other], home
            choice.pods |= zip(names, pods, strict=True)
        choice.degraded = {key: solver.value(count) for key, count in self.degraded.items()}
        return choice
