"""Broken slices, reduced to the counts that decide which of them can run again."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from tpuplan.model.plan import Slice
from tpuplan.model.tolerance import tolerance_of
from tpuplan.placement.inventory.free_counts import FreeCounts, Need, need_of
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.topology.cube import CUBE_CHIPS


@dataclass(frozen=True)
class Casualty:
    placed: Slice
    runs_at_home: bool  # if it gets its cubes: a dead switch may stop it there all the same
    pods: tuple[str, ...]  # that could take it whole
    leftovers: FreeCounts  # what its manager keeps for it alone
    freed: FreeCounts  # by its leaving
    may_give: bool

    @property
    def priority(self) -> int:
        return self.placed.request.priority

    @property
    def whole(self) -> Need:
        return need_of(self.placed.request)

    @property
    def lacking(self) -> Need:
        lost = self.placed.cubes.count(None) * CUBE_CHIPS
        return self.whole._replace(chips=lost) if self.whole.cubes else self.whole


@dataclass
class Choice:
    """Where each repaired slice goes, and how many degraded cubes the tori take."""

    pods: dict[str, str] = field(default_factory=dict)
    degraded: dict[tuple[str, int], int] = field(default_factory=dict)  # by pod and priority


def runs_in_its_pod(occupancy: Occupancy, placed: Slice) -> bool:
    is_switch_down = occupancy.spaces[placed.pod].switches_down > 0
    return not is_switch_down or tolerance_of(placed.request).runs_degraded


def may_give_cubes(occupancy: Occupancy, placed: Slice) -> bool:
    """A manager's slice keeps its cubes until it is deleted, which only its own repair does."""
    is_managed = occupancy.spaces[placed.pod].pod.manager is not None
    return bool(placed.held) and not placed.request.protected and not is_managed


def casualties_of(
    occupancy: Occupancy, slices: Iterable[Slice], *, salvage: bool
) -> list[Casualty]:
    found = []
    eligible: dict[object, tuple[str, ...]] = {}
    for placed in slices:
        terms = occupancy.terms_to_move(placed).demand
        if terms not in eligible:
            eligible[terms] = tuple(space.pod.name for space in occupancy.eligible(terms))
        space = occupancy.spaces[placed.pod].copy()
        before = space.room(spares=True)
        space.hold(placed.name, [])
        leftovers = _gain(before, space.room(spares=True))
        space.give_back(placed.held, placed.mask)
        freed = _gain(before, space.room(spares=True))
        gives = salvage and may_give_cubes(occupancy, placed)
        at_home = runs_in_its_pod(occupancy, placed)
        found.append(Casualty(placed, at_home, eligible[terms], leftovers, freed, gives))
    return found


def chips_by_priority(slices: Iterable[Slice]) -> Counter[int]:
    chips: Counter[int] = Counter()
    for placed in slices:
        chips[placed.request.priority] += placed.shape.chips
    return chips


def _gain(before: FreeCounts, after: FreeCounts) -> FreeCounts:
    blocks = tuple(now - was for was, now in zip(before.blocks, after.blocks, strict=True))
    healthy, degraded = after.healthy - before.healthy, after.degraded - before.degraded
    return FreeCounts(healthy, degraded, blocks, after.switch_down)
