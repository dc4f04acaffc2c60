"""The CP-SAT model by pods: the list of rules on its variables, and what is read from it."""

from collections.abc import Mapping

from ortools.sat.python.cp_model import CpSolver, IntVar, LinearExpr

from tpuplan.placement.solver import repair_rules, room_rules, salvage_rules, stop_rules
from tpuplan.placement.solver.admission import Amount
from tpuplan.placement.solver.gang_pods import GangPods
from tpuplan.placement.solver.packing import Packing
from tpuplan.placement.solver.variables import Variables

# In order, as a rule may use the variables of those before it.
RULES = (
    stop_rules.evict_only_lower_priorities_and_leave_no_gang_too_small,
    stop_rules.move_no_more_than_allowed,
    repair_rules.repair_in_place_or_whole_elsewhere,
    repair_rules.repair_a_gang_only_if_it_then_runs,
    stop_rules.give_each_slice_one_fate,
    room_rules.count_what_each_pod_has,
    room_rules.give_each_slice_a_pod,
    repair_rules.move_no_slice_to_its_own_pod,
    salvage_rules.salvage_only_from_slices_that_stay_broken,
    salvage_rules.salvage_for_equals_only_to_bring_back_as_many_chips,
    salvage_rules.salvage_nothing_for_a_lower_priority,
    salvage_rules.fit_each_priority_in_what_it_is_offered,
    room_rules.share_out_whole_cubes,
    room_rules.nest_the_sub_cube_slices,
    room_rules.free_each_shortfall_in_its_own_pod,
)


class Model(Variables):
    def __init__(self, start: Packing, priority: int, *, may_displace: bool) -> None:
        super().__init__(start, priority, may_displace=may_displace)
        self.gang_pods: GangPods | None = None
        for rule in RULES:
            rule(self)

    @property
    def tuning(self) -> dict[str, int]:
        """The full relaxation proves repairs in a fraction of the time that search alone takes."""
        if self.instance.casualties:
            return {"linearization_level": 2, "cp_model_probing_level": 0}
        return {"linearization_level": 2 if self.displaced else 1}

    def highest(self, ranks: Mapping[str, int]) -> Amount:
        """No less than the rank of any of these slices that is displaced."""
        top = self.count(max(ranks.values()))
        for name in (name for name in ranks if name in self.displaced):
            self.model.add(top >= ranks[name] * self.displaced[name])
        return top

    def total(self, measure: str) -> Amount:
        return LinearExpr.sum([getattr(terms, measure) for terms in self.pods.values()])

    def upheaval(self) -> dict[str, Amount]:
        slices = self.instance.tenants
        return {
            "moves": sum(self.relocated.values()),
            "degraded": self.total("degraded_cubes"),
            "swaps": sum(slices[name].cubes.count(None) * its for name, its in self.mended.items()),
        }

    def degraded_slices(self) -> Amount:
        counts: list[IntVar] = []
        for terms in self.pods.values():
            tori = {slot: count for slot, count in terms.given.items() if slot.need.cubes}
            if terms.supply.widest.switch_down:
                counts += tori.values()
            elif most := terms.supply.widest.degraded:
                marked = {slot: self.count(most) for slot in tori if slot.need.resilient}
                for slot, count in marked.items():
                    self.model.add(count <= tori[slot])
                cover = sum(min(slot.need.cubes, most) * count for slot, count in marked.items())
                self.model.add(terms.degraded_cubes <= cover)
                counts += marked.values()
        return LinearExpr.sum(counts)

    def pods_with_free_cubes(self) -> Amount:
        flags = []
        for terms in self.pods.values():
            flags.append(self.count(1))
            self.model.add(terms.healthy_left <= terms.supply.widest.healthy * flags[-1])
        return LinearExpr.sum(flags)

    def pods_of_gangs(self) -> Amount:
        self.gang_pods = GangPods(self)
        return self.gang_pods.total

    def solution(self, solver: CpSolver) -> Packing:
        evicted, moved = self.start.evicted, self.start.moved
        if self.may_displace:
            evicted, moved = (
                frozenset(name for name, choice in choices.items() if solver.value(choice))
                for choices in (self.evicted, self.moved)
            )
        packing = Packing(self.instance, evicted, moved, repair_rules.repairs_in(self, solver))
        self._admit_into(packing, solver)
        if self.gang_pods:
            packing.gangs = self.gang_pods.solution(solver)
        wanted = packing.slots_wanted()
        for pod, terms in self.pods.items():
            for slot in (slot for slot in terms.given if slot in wanted):
                packing.give(slot, pod, solver.value(terms.given[slot]))
        return packing
