"""The CP-SAT model over interchangeable pods: a count for each slot, and a flow to supply it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from ortools.sat.python.cp_model import CpSolver, IntVar, LinearExpr

from tpuplan.placement.solver.admission import AdmissionModel
from tpuplan.placement.solver.flow_graph import Arc, FlowGraph, Pool, SlotInPool, pool_of
from tpuplan.placement.solver.packing import Packing
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS

Layouts = Mapping[str, Sequence[SlotInPool]]  # the tori that each of some pods has room for


class FlowModel(AdmissionModel):
    """What the start evicts or moves is settled. One of the two supplies completes it."""

    def __init__(self, start: Packing, priority: int) -> None:
        super().__init__(start, priority)
        for name in sorted(start.moved):
            self.want(self.instance.move_slots[name], 1, 1)
        self.pools: defaultdict[Pool, list[str]] = defaultdict(list)
        for pod in start.rooms:
            self.pools[pool_of(pod, list(self.most))].append(pod)
        self.counts: dict[SlotInPool, IntVar] = {}
        self._give_each_admitted_slice_a_pool()
        for pool in filter(None, self.pools):
            self._nest_the_sub_cube_slices(pool)
        self.tori = {place: count for place, count in self.counts.items() if place[0].need.cubes}
        self.layouts: Layouts = {}
        self._sources: Mapping[int, Sequence[str]] = {}
        self._flows: dict[Arc, IntVar] = {}
        self._knapsacks: dict[str, dict[SlotInPool, IntVar]] = {}

    def _give_each_admitted_slice_a_pool(self) -> None:
        for slot, terms in self.wanted.items():
            counts = {
                (slot, pool): self.count(self.most[slot])
                for pool, pods in self.pools.items()
                if not slot.eligible.isdisjoint(pods)
            }
            self.model.add(LinearExpr.sum(list(counts.values())) == LinearExpr.sum(terms))
            self.counts |= counts

    def _nest_the_sub_cube_slices(self, pool: Pool) -> None:
        """Blocks nest, so what fits in the sum of some pods' blocks can be shared out to them."""
        rooms = [self.start.rooms[pod] for pod in self.pools[pool]]
        counts = {slot: count for (slot, its), count in self.counts.items() if its == pool}
        whole = sum(room.healthy + room.degraded for room in rooms)
        opened = self.count(whole)
        self.model.add(opened + sum(slot.need.cubes * n for slot, n in counts.items()) <= whole)
        for level in LEVELS:
            if slots := [slot for slot in pool if level in slot.need.levels]:
                chips = sum(slot.need.chips * counts[slot] for slot in slots)
                blocks = sum(room.blocks[level] for room in rooms)
                self.model.add(chips <= blocks + CUBE_CHIPS * opened)

    def supply_by_flow(self, graph: FlowGraph) -> None:
        """Count the pods that take each arc. No more leave a node than start at it or reach it."""
        self._sources, pods = graph.sources, len(self.start.rooms)
        leaving, reaching, carrying = defaultdict(list), defaultdict(list), defaultdict(list)
        for arc in graph.arcs:
            flow = self._flows[arc] = self.count(pods)
            leaving[arc.tail].append(flow)
            reaching[arc.head].append(flow)
            if arc.place:
                carrying[arc.place].append(flow)
        for node, flows in leaving.items():
            starting = len(graph.sources.get(node, ()))
            self.model.add(LinearExpr.sum(flows) <= starting + LinearExpr.sum(reaching[node]))
        self._use_no_more_than_is_supplied(carrying)

    def supply_by_pod(self, layouts: Layouts) -> None:
        """Take these layouts as given, and let each of the few other pods be a knapsack."""
        self.layouts = layouts
        carrying = defaultdict(list)
        for pool, pods in self.pools.items():
            for pod in (pod for pod in pods if pod not in layouts):
                room = self.start.rooms[pod]
                counts = self._knapsacks[pod] = {
                    (slot, its): self.count(min(room.capacity(slot.need), self.most[slot]))
                    for slot, its in self.tori
                    if its == pool and pod in slot.eligible
                }
                cubes = {place: place[0].need.cubes * count for place, count in counts.items()}
                strict = (amount for (slot, _), amount in cubes.items() if not slot.need.resilient)
                self.model.add(sum(cubes.values()) <= room.healthy + room.degraded)
                self.model.add(sum(strict) <= room.healthy)
                for place, count in counts.items():
                    carrying[place].append(count)
        self._use_no_more_than_is_supplied(carrying)

    def _use_no_more_than_is_supplied(self, carrying: Mapping[SlotInPool, list[IntVar]]) -> None:
        chosen = Counter(place for places in self.layouts.values() for place in places)
        for place, count in self.tori.items():
            self.model.add(count <= chosen[place] + LinearExpr.sum(carrying.get(place, [])))

    def solution(self, solver: CpSolver) -> Packing:
        packing = Packing(self.instance, self.start.evicted, self.start.moved)
        self._admit_into(packing, solver)
        left = {place: solver.value(count) for place, count in self.counts.items()}
        for pod, places in (*self.layouts.items(), *self._layouts_found(solver).items()):
            for place in places:
                if left[place]:
                    left[place] -= 1
                    packing.give(place[0], pod, 1)
        for slot, pool in sorted(left, key=lambda place: -place[0].need.chips):
            count = left[slot, pool]
            for pod in self.pools[pool] if slot in pool else ():
                here = min(count, packing.loads[pod].capacity(slot.need))
                packing.give(slot, pod, here)
                count -= here
            if count:
                raise AssertionError(f"the flow admits more of {slot.need} than fit")
        return packing

    def _layouts_found(self, solver: CpSolver) -> Layouts:
        onward: defaultdict[int, list[Arc]] = defaultdict(list)
        for arc, flow in self._flows.items():
            onward[arc.tail] += [arc] * solver.value(flow)
        paths: defaultdict[str, list[SlotInPool]] = defaultdict(list)
        for source, pods in self._sources.items():
            for pod in pods:
                node = source
                while onward[node]:
                    _, node, place = onward[node].pop()
                    paths[pod] += [place] if place else []
        for pod, counts in self._knapsacks.items():
            paths[pod] = [place for place, n in counts.items() for _ in range(solver.value(n))]
        return paths
