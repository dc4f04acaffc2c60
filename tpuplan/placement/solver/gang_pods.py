"""The part of the model that tells one gang from the next, to count the pods that each takes."""

from collections import defaultdict

from ortools.sat.python.cp_model import CpSolver, IntVar, LinearExpr

from tpuplan.placement.solver.instance import RequestClass, Slot
from tpuplan.placement.solver.packing import Gang
from tpuplan.placement.solver.variables import Variables


class GangPods:
    """As many gangs of each class are admitted as in the packing in hand, in any of its slots."""

    def __init__(self, by_pods: Variables) -> None:
        self.by_pods, self.model = by_pods, by_pods.model
        self.choices: list[tuple[RequestClass, Slot, dict[str, IntVar]]] = []
        self.flags: list[IntVar] = []
        for alike in by_pods.classes:
            if alike.is_gang:
                self._tell_apart(alike)
        self._take_only_what_each_pod_gives()
        self.total = LinearExpr.sum(self.flags)

    def _tell_apart(self, alike: RequestClass) -> None:
        by_pods, model = self.by_pods, self.model
        gangs = range(len(alike.requests) - by_pods.start.waiting(alike))
        is_in = {slot: [model.new_bool_var("") for _ in gangs] for slot in alike.slots}
        for gang in gangs:
            model.add_exactly_one(flags[gang] for flags in is_in.values())
        for slot, flags in is_in.items():
            sizes = [self._members(alike, slot, flag) for flag in flags]
            model.add(by_pods.admitted[alike, slot] == LinearExpr.sum(flags))
            model.add(by_pods.members(alike, slot) == LinearExpr.sum(sizes))

    def _members(self, alike: RequestClass, slot: Slot, is_here: IntVar) -> LinearExpr:
        most, counts = alike.count + alike.extra, {}
        for pod in slot.pods:
            terms = self.by_pods.pods[pod]
            if slot in terms.given:
                fit = min(most, terms.supply.widest.capacity(slot.need))
                counts[pod] = self.model.new_int_var(0, fit, "")
                self.flags.append(self.model.new_bool_var(""))
                self.model.add(counts[pod] <= fit * self.flags[-1])
        self.choices.append((alike, slot, counts))
        members = LinearExpr.sum(list(counts.values()))
        self.model.add(members >= alike.count * is_here)
        self.model.add(members <= most * is_here)
        return members

    def _take_only_what_each_pod_gives(self) -> None:
        taken = defaultdict(list)
        for _, slot, counts in self.choices:
            for pod, count in counts.items():
                taken[slot, pod].append(count)
        for (slot, pod), terms in taken.items():
            self.model.add(LinearExpr.sum(terms) <= self.by_pods.pods[pod].given[slot])

    def solution(self, solver: CpSolver) -> list[Gang]:
        gangs = (
            Gang(alike, slot, tuple(p for p, n in counts.items() for _ in range(solver.value(n))))
            for alike, slot, counts in self.choices
        )
        return [gang for gang in gangs if gang.pods]
