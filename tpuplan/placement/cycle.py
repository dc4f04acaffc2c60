"""The one place that decides who runs."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from tpuplan.model.plan import Slice
from tpuplan.model.request import Request
from tpuplan.placement import rounds
from tpuplan.placement.claims import Claim, ClaimKind, Round
from tpuplan.placement.decisions import Decision, Decisions, Reason, Refusal
from tpuplan.placement.greedy.mending import drop_cubes
from tpuplan.placement.inventory.diagnose import diagnose
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy
from tpuplan.text.names import fold
from tpuplan.text.words import listed

_REPAIRS = ClaimKind.REPAIR, ClaimKind.ROOM_TO_REPAIR
_REPLACEMENTS = ClaimKind.REPLACE, ClaimKind.ROOM_TO_REPLACE


def decide(snapshot: Occupancy, claims: Iterable[Claim], policy: Policy) -> Decisions:
    """Serve these claims, and those that damage and evictions raise. The snapshot is not changed.

    It ends when every claim is met, or has been refused on the fleet as it is left. So deciding
    again on the result changes nothing, unless there is a new budget of moves.
    """
    cycle = _Cycle(snapshot, policy)
    for claim in claims:
        cycle.raise_claim(claim)
    cycle.survey(snapshot.slices.values())
    while any(cycle.open.values()) or cycle.reopen_those_refused_earlier():
        cycle.serve(policy.next_round(cycle.open, cycle.found.occupancy))
    found = cycle.found
    found.occupancy.hold_room(found.occupancy.broken())
    return replace(found, refusals=[refusal for refusal, _ in cycle.refused.values()])


class _Cycle:
    def __init__(self, snapshot: Occupancy, policy: Policy) -> None:
        self.policy, self.found = policy, Decisions(snapshot.copy(), policy.options.max_moves)
        self.open: dict[ClaimKind, dict[str, Claim]] = {kind: {} for kind in ClaimKind}
        self.refused: dict[tuple[ClaimKind, str], tuple[Refusal, int]] = {}
        self._changes = 0  # each refusal is kept with this count, as its round began
        self._asked: dict[str, Request] = {}  # an evicted request comes back in its newest form
        self._tried: set[Claim] = set()

    def raise_claim(self, claim: Claim) -> None:
        kinds = [claim.kind]
        if claim.kind is ClaimKind.REPAIR and self.policy.may_displace:
            kinds.append(ClaimKind.ROOM_TO_REPAIR)
        if claim.kind is ClaimKind.REPLACE and not claim.request.cubes:
            kinds.append(ClaimKind.ROOM_TO_REPLACE)
        if claim.kind not in (ClaimKind.REPAIR, ClaimKind.LEAVE):
            self._asked[claim.name] = claim.request
        for kind in kinds:
            if (kind, claim.name) not in self.refused:
                one = claim if kind is claim.kind else replace(claim, kind=kind)
                self.open[kind].setdefault(claim.name, one)

    def survey(self, slices: Iterable[Slice]) -> None:
        """Take the cubes that they cannot run on from some slices, and raise their claims."""
        now = self.found.occupancy
        for placed in (placed for placed in slices if not self.policy.is_left_alone(placed)):
            diagnosis = diagnose(now.spaces[placed.pod].pod, now.ours, placed)
            if diagnosis.lost:
                drop_cubes(now, placed.name, diagnosis.lost)
                cause = listed(diagnosis.lost.values(), 3)
                self.found.made.append(Decision(placed.name, Reason.FAILURE, cause))
            if diagnosis.lost or None in placed.cubes:
                self.raise_claim(Claim(ClaimKind.REPAIR, placed.request))
            if diagnosis.leaving:
                self.raise_claim(Claim(ClaimKind.LEAVE, placed.request, placed.name))

    def serve(self, turn: Round) -> None:
        found, began = self.found, self._changes
        claims = [claim for claim in turn.claims if not self._is_ruled_out(claim)]
        decisions, slices = len(found.made), len(found.occupancy.slices)
        served = rounds.serve(found, replace(turn, claims=claims), self.policy)
        if served.proof and not self._tried.issuperset(claims):  # a second search proves no less
            (found.repairing if turn.kind in _REPAIRS else found.placing).append(served.proof)
        made = found.made[decisions:]
        self._changes += bool(made or served.met or len(found.occupancy.slices) != slices)
        for claim in served.met:
            self._close(claim)
        for refusal in served.refused:
            self._refuse(refusal, began)
        if made and turn.kind is not ClaimKind.PLACE:
            self._reopen(set(ClaimKind).difference(_REPAIRS if turn.kind in _REPAIRS else ()))
        self._follow(made)

    def reopen_those_refused_earlier(self) -> bool:
        """A claim is refused for good only on the fleet as it is left."""
        for (kind, name), (refusal, when) in list(self.refused.items()):
            if when < self._changes:
                self.open[kind][name] = refusal.claim
                del self.refused[kind, name]
        return any(self.open.values())

    def _is_ruled_out(self, claim: Claim) -> bool:
        if hindrance := self.policy.objection(claim, self.open, self.found.occupancy):
            self._refuse(Refusal(claim, hindrance), self._changes)
        return hindrance is not None

    def _reopen(self, kinds: Collection[ClaimKind]) -> None:
        """Cubes may have been freed, and the first in order has the first call on them."""
        for kind, name in [key for key in self.refused if key[0] in kinds]:
            self.open[kind][name] = self.refused.pop((kind, name))[0].claim

    def _refuse(self, refusal: Refusal, when: int) -> None:
        kind, name = refusal.claim.kind, refusal.claim.name
        if claim := self.open[kind].pop(name, None):
            self.refused[kind, name] = refusal._replace(claim=claim), when
            self._tried.add(claim)
        repair = ClaimKind.ROOM_TO_REPAIR, name
        if kind in _REPLACEMENTS and repair in self.refused:  # the old slice stays after all
            self.open[repair[0]][name] = self.refused.pop(repair)[0].claim

    def _close(self, claim: Claim) -> None:
        kinds = next((its for its in (_REPAIRS, _REPLACEMENTS) if claim.kind in its), [claim.kind])
        for kind in kinds:
            self.open[kind].pop(claim.name, None)
            self.refused.pop((kind, claim.name), None)
        if claim.kind in _REPLACEMENTS and self.found.occupancy.missing(claim.request):
            self.raise_claim(Claim(ClaimKind.PLACE, claim.request))

    def _follow(self, made: Iterable[Decision]) -> None:
        """Evictions cascade: each victim is a claim at its own priority."""
        now, touched = self.found.occupancy, {}
        for decision in made:
            if decision.reason is Reason.PREEMPTION and decision.slice:
                self._claim_again(decision.slice.request)
            elif decision.name in now.slices:
                touched[decision.name] = now.slices[decision.name]
        self.survey(touched.values())

    def _claim_again(self, was: Request) -> None:
        name = fold(was.name)
        request, runs = self._asked.get(name, was), self.found.occupancy.members(was)
        if any(name in self.open[k] or (k, name) in self.refused for k in _REPLACEMENTS):
            if runs:
                return
            self._close(Claim(ClaimKind.REPLACE, request))
        self.refused.pop((ClaimKind.PLACE, name), None)
        self.raise_claim(Claim(ClaimKind.PLACE, request))
        if request.cubes and not runs:
            self.raise_claim(Claim(ClaimKind.ADOPT, request))
