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
from tpuplan.placement.timing import maintaining
from tpuplan.placement.timing.waves import CampaignPlan
from tpuplan.text.names import fold
from tpuplan.text.words import listed

_REPAIRS = ClaimKind.REPAIR, ClaimKind.ROOM_TO_REPAIR
_BEFORE_MAINTENANCE = ClaimKind.ADOPT, ClaimKind.REPAIR, ClaimKind.LEAVE, ClaimKind.VACATE
_RESTARTS_ANYWHERE = Reason.REPAIR, Reason.DRAIN, Reason.HEAL, Reason.MAKING_ROOM
_REPLACEMENTS = ClaimKind.REPLACE, ClaimKind.ROOM_TO_REPLACE


def decide(snapshot: Occupancy, claims: Iterable[Claim], policy: Policy) -> Decisions:
    """Serve these claims, and those that damage, evictions and the snapshot's clock raise. The
    snapshot is not changed.

    It ends when every claim is met, or has been refused on the fleet as it is left. So deciding
    again on the result changes nothing, unless there is a new budget of moves.
    """
    cycle = _Cycle(snapshot, policy)
    for claim in claims:
        cycle.raise_claim(claim)
    maintaining.resume_those_that_can(cycle.found, policy)
    cycle.survey(list(cycle.found.occupancy.slices.values()))
    while cycle.has_open_claims():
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
        self._asked = dict(snapshot.new_forms)  # an evicted request comes back in its newest form
        self._tried: set[Claim] = set()
        self._calendar_read_at = -1  # the count of changes
        self._restarts_seen = 0  # the count of decisions
        self._campaigns: list[CampaignPlan] = []
        self._front = 0  # the turn of an evicted request, which is before all that wait

    def has_open_claims(self) -> bool:
        while not any(self.open[kind] for kind in _BEFORE_MAINTENANCE):
            if self._calendar_read_at == self._changes:
                break
            self._follow_calendar()
        return (
            any(self.open.values()) or self._reopen_those_refused_earlier() or self._age_the_queue()
        )

    def raise_claim(self, claim: Claim) -> None:
        kinds = [claim.kind]
        if claim.kind is ClaimKind.REPAIR and self.policy.may_displace and claim.request.preempts:
            kinds.append(ClaimKind.ROOM_TO_REPAIR)
        if claim.kind is ClaimKind.REPLACE and not claim.request.cubes:
            kinds.append(ClaimKind.ROOM_TO_REPLACE)
        self._front = min(self._front, claim.turn - claim.has_waited)
        if claim.kind not in (ClaimKind.REPAIR, ClaimKind.LEAVE, ClaimKind.VACATE):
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
        is_vacating = turn.kind is ClaimKind.VACATE
        paused = self._paused() if is_vacating else []
        takes_new_cubes = turn.kind in (ClaimKind.PLACE, ClaimKind.ROOM_TO_REPLACE)
        turn = replace(turn, claims=claims, waiting=self._waiting() if takes_new_cubes else ())
        kept = maintaining.cubes_kept_idle(self._campaigns if takes_new_cubes else ())
        with found.occupancy.keeping("/campaign", kept):
            served = rounds.serve(found, turn, self.policy)
        if served.proof and not self._tried.issuperset(claims):  # a second search proves no less
            (found.repairing if turn.kind in _REPAIRS else found.placing).append(served.proof)
        made = found.made[decisions:]
        # A claim to vacate is met too by a pause that only goes on.
        is_met = paused != self._paused() if is_vacating else served.met
        self._changes += bool(made or is_met or len(found.occupancy.slices) != slices)
        for claim in served.met:
            self._close(claim)
        for refusal in served.refused:
            self._refuse(refusal, began)
        if made and turn.kind is not ClaimKind.PLACE:
            self._reopen(set(ClaimKind).difference(_REPAIRS if turn.kind in _REPAIRS else ()))
        self._follow(made)

    def _follow_calendar(self) -> None:
        """Repairs come before it, and new slices after."""
        found, policy, now = self.found, self.policy, self.found.occupancy
        restarts = found.made[self._restarts_seen :]
        self._calendar_read_at, self._restarts_seen = self._changes, len(found.made)
        if not (now.due or now.fleet.windows):
            return
        names = {d.name for d in restarts if d.reason in _RESTARTS_ANYWHERE}
        before = [now.slices.get(name) for name in names]
        maintaining.leave_marked_cubes(found, names, are_new=False)
        self.survey(resumed := maintaining.resume_those_that_can(found, policy))
        if resumed or before != [now.slices.get(name) for name in names]:
            self._changes += 1
            self._reopen(set(ClaimKind))
            return
        maintaining.take_for_service(now, policy)
        self._campaigns = [CampaignPlan(now, campaign, policy) for campaign in now.fleet.campaigns]
        for name in [name for kind, name in self.refused if kind is ClaimKind.VACATE]:
            del self.refused[ClaimKind.VACATE, name]
        for claim in maintaining.claims_to_vacate(now, policy, self._campaigns):
            self.raise_claim(claim)

    def _paused(self) -> list[Slice]:
        return [placed for placed in self.found.occupancy.slices.values() if placed.paused_for]

    def _waiting(self) -> list[Claim]:
        refused = (r.claim for (kind, _), (r, _) in self.refused.items() if kind is ClaimKind.PLACE)
        return [
            claim for claim in (*self.open[ClaimKind.PLACE].values(), *refused) if claim.has_waited
        ]

    def _age_the_queue(self) -> bool:
        """What this run could not place now waits too. It may be the new first in line, and then
        the room that another held is free."""
        claims = [r.claim for (kind, _), (r, _) in self.refused.items() if kind is ClaimKind.PLACE]
        if len({claim.has_waited for claim in claims}) < 2:
            return False
        for claim in claims:
            del self.refused[ClaimKind.PLACE, claim.name]
            self.open[ClaimKind.PLACE][claim.name] = aged = replace(claim, has_waited=True)
            self._tried.add(aged)
        return True

    def _reopen_those_refused_earlier(self) -> bool:
        """A claim is refused for good only on the fleet as it is left."""
        for (kind, name), (refusal, when) in list(self.refused.items()):
            if when < self._changes and kind is not ClaimKind.VACATE:
                self.open[kind][name] = refusal.claim
                del self.refused[kind, name]
        return any(self.open.values())

    def _is_ruled_out(self, claim: Claim) -> bool:
        if hindrance := self.policy.objection(claim, self.open, self.found.occupancy):
            self._refuse(Refusal(claim, hindrance), self._changes)
        return hindrance is not None

    def _reopen(self, kinds: Collection[ClaimKind]) -> None:
        """Cubes may have been freed, and the first in order has the first call on them."""
        for kind, name in [
            key for key in self.refused if key[0] in kinds and key[0] is not ClaimKind.VACATE
        ]:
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
            self.raise_claim(Claim(ClaimKind.PLACE, claim.request, turn=claim.turn))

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
        if runs and name in self.found.occupancy.new_forms:  # members that stay keep the old form
            request = was
        if any(name in self.open[k] or (k, name) in self.refused for k in _REPLACEMENTS):
            if runs:
                return
            self._close(Claim(ClaimKind.REPLACE, request))
        self.refused.pop((ClaimKind.PLACE, name), None)
        self.raise_claim(Claim(ClaimKind.PLACE, request, turn=self._front))
        if request.cubes and not runs:
            self.raise_claim(Claim(ClaimKind.ADOPT, request))
