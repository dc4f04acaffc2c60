"""The CP-SAT model by pods: a count for each slot in each pod, and a few capacity rows a pod."""

from dataclasses import dataclass, field

from ortools.sat.python.cp_model import CpSolver, IntVar, LinearExpr

from tpuplan.placement.inventory.free_counts import FreeCounts
from tpuplan.placement.solver.demand import Demand
from tpuplan.placement.solver.gang_pods import GangPods
from tpuplan.placement.solver.instance import Slot
from tpuplan.placement.solver.packing import Packing
from tpuplan.placement.solver.preemption import Amount, Preemption, Supply
from tpuplan.topology.cube import CUBE_CHIPS, LEVELS


@dataclass
class PodTerms:
    supply: Supply
    today: FreeCounts
    given: dict[Slot, IntVar] = field(default_factory=dict)
    degraded_cubes: Amount = 0
    healthy_left: Amount = 0
    degraded_left: Amount = 0


class Constraints(Demand):
    """The constraints for the classes of some priority and above, starting from a known packing."""

    def __init__(self, start: Packing, priority: int, *, may_displace: bool) -> None:
        super().__init__(start, priority)
        self.preemption = Preemption(self.model, start, priority if may_displace else None)
        self.pods = {
            pod: PodTerms(self.preemption.supply(pod), self.instance.rooms[pod])
            for pod in start.rooms
        }
        self.gang_pods: GangPods | None = None
        self._hint_at_the_start()
        self._give_each_admitted_slice_a_pod()
        for terms in self.pods.values():
            self._share_out_whole_cubes(terms)

    def _hint_at_the_start(self) -> None:
        for key, admitted in self.admitted.items():
            self.model.add_hint(admitted, self.start.admitted[key])
        for key, extras in self.extras.items():
            self.model.add_hint(extras, self.start.extras[key])

    def _give_each_admitted_slice_a_pod(self) -> None:
        for name, moved in self.preemption.moved.items():
            self.want(self.instance.move_slots[name], moved, 1)
        for slot, terms in self.wanted.items():
            counts = []
            for pod in slot.pods:
                if fit := self.pods[pod].supply.widest.capacity(slot.need):
                    count = self.pods[pod].given[slot] = self._count(min(fit, self.most[slot]))
                    self.model.add_hint(count, self.start.given[slot, pod])
                    counts.append(count)
            self.model.add(LinearExpr.sum(counts) == LinearExpr.sum(terms))

    def _share_out_whole_cubes(self, terms: PodTerms) -> None:
        supply, widest = terms.supply, terms.supply.widest
        tori = [(slot.need, count) for slot, count in terms.given.items() if slot.need.cubes]
        has_meshes = len(tori) < len(terms.given)
        healthy_opened = self._count(widest.healthy) if has_meshes else 0
        degraded_opened = self._count(widest.degraded) if has_meshes and widest.degraded else 0
        if widest.degraded:
            terms.degraded_cubes = self._count(widest.degraded)
            resilient = sum(need.cubes * count for need, count in tori if need.resilient)
            self.model.add(terms.degraded_cubes <= resilient)
        in_tori = LinearExpr.weighted_sum([c for _, c in tori], [need.cubes for need, _ in tori])
        terms.healthy_left = supply.healthy - (in_tori - terms.degraded_cubes) - healthy_opened
        terms.degraded_left = supply.degraded - terms.degraded_cubes - degraded_opened
        self.model.add(terms.healthy_left >= 0)
        self.model.add(terms.degraded_left >= 0)
        self._nest_the_sub_cube_slices(terms, healthy_opened + degraded_opened)
        if not self.preemption.is_settled:
            self._free_each_shortfall_in_its_own_pod(terms)

    def _free_each_shortfall_in_its_own_pod(self, terms: PodTerms) -> None:
        """Implied for whole counts. It stops the bound from spreading a slice over all pods."""
        free = terms.today.healthy + terms.today.degraded
        freed = terms.supply.healthy + terms.supply.degraded - free
        for slot, count in terms.given.items():
            if slot.need.cubes > free:
                self.model.add(freed >= (slot.need.cubes - free) * count)

    def _nest_the_sub_cube_slices(self, terms: PodTerms, opened: Amount) -> None:
        """At each level, the slices of that size or more fit in the blocks of that size or more."""
        for level in LEVELS:
            slots = [slot for slot in terms.given if level in slot.need.levels]
            if any(slot.need.chips == 1 << level for slot in slots):
                counts, chips = [terms.given[s] for s in slots], [s.need.chips for s in slots]
                room = terms.supply.blocks[level] + CUBE_CHIPS * opened
                self.model.add(LinearExpr.weighted_sum(counts, chips) <= room)

    def total(self, measure: str) -> Amount:
        return LinearExpr.sum([getattr(terms, measure) for terms in self.pods.values()])

    def degraded_slices(self) -> Amount:
        counts: list[IntVar] = []
        for terms in self.pods.values():
            tori = {slot: count for slot, count in terms.given.items() if slot.need.cubes}
            if terms.supply.widest.switch_down:
                counts += tori.values()
            elif most := terms.supply.widest.degraded:
                marked = {slot: self._count(most) for slot in tori if slot.need.resilient}
                for slot, count in marked.items():
                    self.model.add(count <= tori[slot])
                cover = sum(min(slot.need.cubes, most) * count for slot, count in marked.items())
                self.model.add(terms.degraded_cubes <= cover)
                counts += marked.values()
        return LinearExpr.sum(counts)

    def pods_with_free_cubes(self) -> Amount:
        flags = []
        for terms in self.pods.values():
            flags.append(self._count(1))
            self.model.add(terms.healthy_left <= terms.supply.widest.healthy * flags[-1])
        return LinearExpr.sum(flags)

    def pods_of_gangs(self) -> Amount:
        self.gang_pods = GangPods(self)
        return self.gang_pods.total

    def solution(self, solver: CpSolver) -> Packing:
        packing = Packing(self.instance, *self.preemption.solution(solver))
        self._admit_into(packing, solver)
        if self.gang_pods:
            packing.gangs = self.gang_pods.solution(solver)
        for pod, terms in self.pods.items():
            for slot, count in terms.given.items():
                packing.give(slot, pod, solver.value(count))
        return packing
