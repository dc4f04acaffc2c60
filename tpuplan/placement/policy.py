"""Who comes first, who may be stopped, how much may be disturbed, and which room is held.

The cycle, the solver, the greedy engine and the simulation all ask here.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Protocol

from tpuplan.model.fleet import State
from tpuplan.model.options import Options
from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement.claims import Claim, ClaimKind, OpenClaims, Round
from tpuplan.placement.decisions import Hindrance
from tpuplan.placement.greedy.mending import regainable
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.text.names import natural

_FIRST_AMONG_EQUALS = ClaimKind.ROOM_TO_REPAIR, ClaimKind.ROOM_TO_REPLACE, ClaimKind.PLACE
_ARRIVALS_A_PRIORITY = 2**32


class Victim(Protocol):
    @property
    def priority(self) -> int: ...
    @property
    def chips(self) -> int: ...


def place_in_line(priority: int, arrival: int) -> int:
    """The lowest is first."""
    return arrival - priority * _ARRIVALS_A_PRIORITY


def rank_in_line(priority: int, turn: int, name: str) -> tuple[int, object]:
    return place_in_line(priority, turn), natural(name)


def in_line(claim: Claim) -> tuple[int, object]:
    """A slice that needs room for a new form is first among equals."""
    turn = claim.turn if claim.kind is ClaimKind.PLACE else -_ARRIVALS_A_PRIORITY // 2
    return rank_in_line(claim.priority, turn, claim.request.name)


def may_use_held_room(priority: int, ends: float, holder: int, start: float) -> bool:
    """`holder` is the priority of the first in line, and `start` its time, which may be infinite.

    Without a time, room is not held against equals: that leaves more idle than it gains.
    """
    return outranks(priority, holder) or (priority == holder if start == inf else ends <= start)


def outranks(priority: float, other: float) -> bool:
    """Whether the first may evict the second."""
    return priority > other


def harm(victims: Sequence[Victim]) -> tuple[list[tuple[int, int]], int]:
    """Lower is better: the chips stopped at the highest priority, then at the next, and at last
    the number of slices."""
    chips: Counter[int] = Counter()
    for victim in victims:
        chips[victim.priority] += victim.chips
    return sorted(chips.items(), reverse=True), len(victims)


def harm_weights(victims: Sequence[Victim]) -> list[int]:
    """A number for each, such that the sums put any sets of them in the order of `harm`."""
    base = 1 + sum(victim.chips for victim in victims)
    units = {p: base**rank for rank, p in enumerate(sorted({v.priority for v in victims}), 1)}
    return [1 + victim.chips * units[victim.priority] for victim in victims]


def chips_to_salvage(giver: Slice, priority: int) -> float:
    """The chips that a broken slice's cubes must bring back at a priority, if it gives any. A
    member of a gang stands for all that cannot run without it."""
    its_own, chips = giver.request.priority, giver.shape.chips * giver.request.least
    return 0 if priority > its_own else chips if priority == its_own else inf


def is_protected(request: Request) -> bool:
    """Nothing stops such a slice but a failure, or a flag that names it together with --force."""
    return request.protected


@dataclass(frozen=True)
class DisruptionBudget:
    """What may be done to other slices to make room."""

    evictable: tuple[Slice, ...] = ()
    movable: tuple[Slice, ...] = ()
    moves: int = 0
    givers: frozenset[str] = frozenset()  # broken slices, whose good cubes may be salvaged
    passed_over: tuple[str, ...] = ()  # protected requests that were otherwise fair game


@dataclass(frozen=True)
class Policy:
    options: Options = field(default_factory=Options)

    @property
    def may_displace(self) -> bool:
        return self.options.preempt or self.options.max_moves > 0

    def may_evict(self, priority: float, victim: Request) -> bool:
        is_lower = self.options.preempt and outranks(priority, victim.priority)
        return is_lower and not is_protected(victim)

    def next_round(self, claims: OpenClaims, now: Occupancy) -> Round:
        """What already runs comes first, and then the rest by priority."""
        if adoptions := claims[ClaimKind.ADOPT]:
            return Round(ClaimKind.ADOPT, list(adoptions.values()), inf)
        # Without evictions, no request could undo a repair, so none has to wait for one.
        for kind in (ClaimKind.REPAIR, ClaimKind.ROOM_TO_REPAIR)[
            : 1 if self.options.preempt else 2
        ]:
            if claims[kind]:
                return self._repair_round(kind, claims, now)
        # A slice that is moved and then evicted would have been better left where it ran.
        top = _top(claim for claim in claims[ClaimKind.PLACE].values() if not claim.is_passive)
        if leaving := [
            c for c in claims[ClaimKind.LEAVE].values() if not self.may_evict(top, c.request)
        ]:
            first = min(leaving, key=lambda claim: _urgency(claim, now))
            return Round(ClaimKind.LEAVE, [first], inf)
        if vacating := claims[ClaimKind.VACATE]:
            in_order = sorted(vacating.values(), key=lambda claim: _urgency(claim, now))
            return Round(ClaimKind.VACATE, in_order, inf)
        if replacements := claims[ClaimKind.REPLACE]:
            return Round(ClaimKind.REPLACE, sorted(replacements.values(), key=_by_priority), inf)
        return self._round_by_priority(claims, now)

    def _round_by_priority(self, claims: OpenClaims, now: Occupancy) -> Round:
        tops = {kind: _top(claims[kind].values()) for kind in _FIRST_AMONG_EQUALS}
        kind = max(tops, key=tops.__getitem__)
        if kind is ClaimKind.ROOM_TO_REPAIR:
            return self._repair_round(kind, claims, now)
        if kind is ClaimKind.ROOM_TO_REPLACE:
            return Round(kind, [min(claims[kind].values(), key=_by_priority)], -inf)
        top, asked = tops.pop(kind), claims[kind].values()
        # A gang is never evicted by the very search that makes it grow.
        growing = (c for c in asked if self.may_evict(top, c.request) and now.members(c.request))
        leaving = (c for c in claims[ClaimKind.LEAVE].values() if self.may_evict(top, c.request))
        next_turn = max(*tops.values(), _top(growing), _top(leaving))
        return Round(kind, [claim for claim in asked if claim.priority > next_turn], -inf)

    def _repair_round(self, kind: ClaimKind, claims: OpenClaims, now: Occupancy) -> Round:
        """Nobody is stopped for a slice that this run may yet evict or replace, or that may stop
        nobody. The others then have their turn with room."""
        repairs = sorted(claims[kind].values(), key=lambda claim: _urgency(claim, now))
        asked = (claim for claim in claims[ClaimKind.PLACE].values() if not claim.is_passive)
        rivals = *asked, *claims[ClaimKind.ROOM_TO_REPLACE].values()
        is_in_doubt = any(_is_to_be_replaced(c, claims) or not c.request.preempts for c in repairs)
        if not self.may_displace or (kind is ClaimKind.REPAIR and is_in_doubt):
            return Round(kind, repairs, inf)
        return Round(kind, repairs, _top(rivals) if self.options.preempt else -inf)

    def objection(self, claim: Claim, claims: OpenClaims, now: Occupancy) -> Hindrance | None:
        """Why a claim is not to be served at its turn, however much room there is."""
        if claim.kind is ClaimKind.ROOM_TO_REPAIR and _is_to_be_replaced(claim, claims):
            return Hindrance.REPLACEMENT
        if claim.kind is ClaimKind.LEAVE and not claim.heals:
            if is_protected(claim.request):
                return Hindrance.PROTECTION
            if claim.member in self.options.spared:
                return Hindrance.STOP_LIMIT
        if claim.kind is ClaimKind.VACATE:
            return self._objection_to_maintenance(now.slices.get(claim.member))
        return None

    def _objection_to_maintenance(self, placed: Slice | None) -> Hindrance | None:
        if not self.options.trusts_clock:
            return Hindrance.CLOCK
        if not placed or placed.paused_for or None in placed.cubes:
            return None
        if not self.may_stop_for_maintenance(placed.request):
            return Hindrance.PROTECTION
        return Hindrance.STOP_LIMIT if placed.name in self.options.spared else None

    def may_stop_for_maintenance(self, request: Request) -> bool:
        return self.options.force or not is_protected(request)

    def is_left_alone(self, placed: Slice) -> bool:
        """It is not even repaired."""
        return placed.pod in self.options.frozen

    def holds_room(self, broken: Slice, against: float) -> bool:
        """Whether the free cubes that a broken slice is gathering are kept from a priority."""
        return not self.may_evict(against, broken.request)

    def budget(self, now: Occupancy, priority: float, moves_left: int) -> DisruptionBudget:
        """For claims of up to this priority."""
        givers = frozenset(s.name for s in now.broken() if self._may_give(now, s))
        if priority == -inf or not (self.options.preempt or moves_left):
            return DisruptionBudget(givers=givers)
        spared = self.options.spared
        slices = [now.slices[name] for name in sorted(now.slices.keys() - spared, key=natural)]
        # A gang is evicted whole, so one member that is spared keeps the others.
        kept = {now.slices[name].request.name for name in now.slices.keys() & spared}
        lower = [
            placed
            for placed in (slices if self.options.preempt else ())
            if outranks(priority, placed.request.priority) and placed.request.name not in kept
        ]
        loose = [placed for placed in (slices if moves_left else ()) if _can_move(now, placed)]
        movable = tuple(placed for placed in loose if not is_protected(placed.request))
        return DisruptionBudget(
            tuple(placed for placed in lower if not is_protected(placed.request)),
            movable,
            min(moves_left, len(movable)),  # the solver's integers have 64 bits
            givers,
            tuple(s.request.name for s in lower + loose if is_protected(s.request)),
        )

    def _may_give(self, now: Occupancy, placed: Slice) -> bool:
        """A manager's slice keeps its cubes until it is deleted, which only its own repair does."""
        is_managed = now.spaces[placed.pod].pod.manager is not None
        return self.options.salvage and not is_protected(placed.request) and not is_managed


WITH_PREEMPTION = Policy(Options(preempt=True))


def _top(claims: Iterable[Claim]) -> float:
    return max((claim.priority for claim in claims), default=-inf)


def _by_priority(claim: Claim) -> tuple[int, object]:
    return -claim.priority, natural(claim.request.name)


def _urgency(claim: Claim, now: Occupancy) -> tuple[int, bool, int, bool, object]:
    """Strict slices go first among equals, as they cannot make do with a degraded cube."""
    broken = () if claim.member else now.broken(claim.request)
    has_its_own = all(len(regainable(now.spaces[s.pod], s)) == s.cubes.count(None) for s in broken)
    chips = claim.request.shape.chips * (1 if claim.member else claim.request.least)
    name = natural(claim.member or claim.request.name)
    return -claim.priority, not has_its_own, -chips, claim.request.resilient, name


def _is_to_be_replaced(claim: Claim, claims: OpenClaims) -> bool:
    kinds = ClaimKind.REPLACE, ClaimKind.ROOM_TO_REPLACE
    return any(claim.name in claims[kind] for kind in kinds)


def _can_move(now: Occupancy, placed: Slice) -> bool:
    pod = now.spaces[placed.pod].pod
    states = {pod.state_of(cube) for cube in filter(None, map(pod.cube, placed.held))}
    return None not in placed.cubes and not placed.paused_for and State.CORDONED not in states
