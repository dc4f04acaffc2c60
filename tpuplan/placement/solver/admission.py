"""The part of a CP-SAT model that admits requests, whatever the pods are modelled by."""

from collections import defaultdict
from collections.abc import Iterator

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar, LinearExpr

from tpuplan.placement.solver.instance import RequestClass, Slot
from tpuplan.placement.solver.packing import Packing

Amount = LinearExpr | int


class AdmissionModel:
    """The classes of some priority and above. The higher priorities keep the start's chips."""

    def __init__(self, start: Packing, priority: int) -> None:
        self.start = start
        self.instance = start.instance
        self.model = CpModel()
        self.classes: list[RequestClass] = []
        self.decided: list[RequestClass] = []  # admitted as in the start, with no variables
        self.admitted: dict[tuple[RequestClass, Slot], IntVar] = {}
        self.extras: dict[tuple[RequestClass, Slot], IntVar] = {}
        self.wanted: defaultdict[Slot, list[Amount]] = defaultdict(list)
        self.most: defaultdict[Slot, int] = defaultdict(int)
        for level, classes in self.instance.by_priority.items():
            if level >= priority:
                is_decided = level > priority and self._is_all_or_nothing(level)
                (self.decided if is_decided else self.classes).extend(classes)
        self._admit_no_more_than_was_asked()
        self._grow_only_admitted_gangs()
        self._count_the_slots_wanted()
        for level in dict.fromkeys(alike.priority for alike in self.classes):
            if level > priority:
                self.model.add(self.chips(level) >= start.chips[level])

    def _is_all_or_nothing(self, priority: int) -> bool:
        classes, chips = self.instance.by_priority[priority], self.start.chips[priority]
        return not chips or (
            chips == sum(alike.asked_chips for alike in classes)
            and not any(alike.is_gang for alike in classes)  # a gang's pods are still to choose
        )

    def _admit_no_more_than_was_asked(self) -> None:
        for alike in self.classes:
            for slot in alike.slots:
                self.admitted[alike, slot] = self.count(len(alike.requests))
            self.model.add(sum(self.admitted[alike, s] for s in alike.slots) <= len(alike.requests))

    def _grow_only_admitted_gangs(self) -> None:
        for (alike, slot), admitted in self.admitted.items():
            if alike.extra:
                extras = self.extras[alike, slot] = self.count(alike.extra * len(alike.requests))
                self.model.add(extras <= alike.extra * admitted)

    def _count_the_slots_wanted(self) -> None:
        for alike in self.decided:
            if self.start.chips[alike.priority]:
                self.most[alike.slots[0]] += len(alike.requests)
        self.wanted.update({slot: [count] for slot, count in self.most.items()})
        for alike, slot in self.admitted:
            self.want(slot, self.members(alike, slot), alike.most_slices)

    def want(self, slot: Slot, amount: Amount, most: int) -> None:
        self.wanted[slot].append(amount)
        self.most[slot] += most

    def members(self, alike: RequestClass, slot: Slot) -> Amount:
        return alike.count * self.admitted[alike, slot] + self.extras.get((alike, slot), 0)

    def chip_terms(self, priority: int) -> Iterator[tuple[IntVar, int]]:
        for alike in self.instance.by_priority.get(priority, ()):
            for slot in alike.slots:
                yield self.admitted[alike, slot], alike.chips
                if alike.extra:
                    yield self.extras[alike, slot], alike.need.chips

    def chips(self, priority: int) -> Amount:
        return LinearExpr.sum([chips * count for count, chips in self.chip_terms(priority)])

    def _admit_into(self, packing: Packing, solver: CpSolver) -> None:
        for alike in self.decided:
            if self.start.chips[alike.priority]:
                packing.admit(alike, alike.slots[0], len(alike.requests))
        for (alike, slot), admitted in self.admitted.items():
            extras = solver.value(self.extras.get((alike, slot), 0))
            packing.admit(alike, slot, solver.value(admitted), extras)

    def count(self, most: int) -> IntVar:
        return self.model.new_int_var(0, most, "")
