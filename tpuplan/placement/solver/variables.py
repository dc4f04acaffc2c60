"""The variables of the CP-SAT model by pods, which its rules share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from ortools.sat.python.cp_model import IntVar, LinearExpr

from tpuplan.model.plan import Slice
from tpuplan.placement.inventory.free_counts import FreeCounts
from tpuplan.placement.policy import chips_to_salvage
from tpuplan.placement.solver.admission import AdmissionModel, Amount
from tpuplan.placement.solver.instance import RepairSlot, Slot
from tpuplan.placement.solver.packing import Packing


class Supply(NamedTuple):
    """`FreeCounts` that depend on who leaves, with what they are if nobody does, and at most."""

    healthy: Amount
    degraded: Amount
    blocks: Sequence[Amount]
    least: FreeCounts
    widest: FreeCounts


class Takers(NamedTuple):
    """The repairs in one pod that are alike to a giver."""

    priority: int
    resilient: bool
    block: int  # the chips of a sub-cube slice, or 0 for tori

    @classmethod
    def of(cls, slot: RepairSlot) -> "Takers":
        return cls(slot.priority, slot.need.resilient, 0 if slot.need.cubes else slot.need.chips)


@dataclass
class Giver:
    placed: Slice
    cubes: dict[bool, list[str]]  # its good ones, by whether they are degraded
    stays: Amount  # broken
    shares: Amount = 0  # with its equals
    heirs: dict[RepairSlot, IntVar] = field(default_factory=dict)  # equals that get a cube each

    def offers_to(self, priority: int) -> Amount:
        price = chips_to_salvage(self.placed, priority)
        return 0 if price == inf else self.shares if price else self.stays


@dataclass
class Salvage:
    """In one pod. Gifts are by their takers, and by whether the cubes are degraded."""

    givers: list[Giver] = field(default_factory=list)
    gifts: dict[tuple[Takers, bool], IntVar] = field(default_factory=dict)

    def to(self, slot: Slot) -> Amount:
        """With those to the slots that are like it."""
        alike = Takers.of(slot) if isinstance(slot, RepairSlot) else None
        return sum(cubes for (takers, _), cubes in self.gifts.items() if takers == alike)

    def to_tori(self, *, resilient: bool = False) -> Amount:
        gifts = self.gifts.items()
        return sum(n for (t, _), n in gifts if not t.block and (t.resilient or not resilient))


@dataclass
class PodTerms:
    supply: Supply
    given: dict[Slot, IntVar] = field(default_factory=dict)
    salvage: Salvage = field(default_factory=Salvage)
    opened: Amount = 0  # whole cubes that are split for sub-cube slices
    degraded_cubes: Amount = 0
    healthy_left: Amount = 0
    degraded_left: Amount = 0


class Variables(AdmissionModel):
    """For the claims of some priority and above. Unless it may displace, it evicts and moves just
    what the start does."""

    def __init__(self, start: Packing, priority: int, *, may_displace: bool) -> None:
        super().__init__(start, priority)
        self.priority, self.may_displace = priority, may_displace
        # By slice: whether that becomes of it.
        self.evicted: dict[str, Amount] = {}
        self.moved: dict[str, Amount] = {}
        self.displaced: dict[str, Amount] = {}  # either of those
        self.mended: dict[str, IntVar] = {}  # in place
        self.relocated: dict[str, IntVar] = {}  # as its repair
        self.vacated: dict[str, Amount] = {}  # displaced or relocated
        self.restored: dict[int, list[Amount]] = {}  # chips, by priority
        self.pods: dict[str, PodTerms] = {}
        for key, admitted in self.admitted.items():
            self.model.add_hint(admitted, start.admitted[key])
        for key, extras in self.extras.items():
            self.model.add_hint(extras, start.extras[key])

    def choice(self, hint: bool) -> IntVar:
        choice = self.model.new_bool_var("")
        self.model.add_hint(choice, hint)
        return choice

    def repaired(self, name: str) -> Amount:
        return self.mended.get(name, 0) + self.relocated.get(name, 0)

    def chips(self, priority: int) -> Amount:
        if priority in self.instance.repairable:
            return LinearExpr.sum(self.restored.get(priority, []))
        return super().chips(priority)
