"""Serving one round of claims, by the greedy engine or the solver, and recording why."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from tpuplan.model.plan import Slice, SolverReport
from tpuplan.model.request import Request
from tpuplan.placement.changed_requests import form_change
from tpuplan.placement.claims import Claim, ClaimKind, Round
from tpuplan.placement.decisions import Decision, Decisions, Hindrance, Reason, Refusal, Served
from tpuplan.placement.greedy import mending, replacement
from tpuplan.placement.greedy.adoption import adopt_all
from tpuplan.placement.greedy.fitting import Ask
from tpuplan.placement.inventory.diagnose import diagnose, reasons_to_leave
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.policy import Policy
from tpuplan.placement.queue.walk import QueueWalk
from tpuplan.placement.solver.assignment import carry_out
from tpuplan.placement.solver.instance import Instance
from tpuplan.placement.solver.packing import Packing
from tpuplan.placement.solver.search import best_packing
from tpuplan.placement.timing import maintaining
from tpuplan.text.words import listed

# Of the effort. An operator waits for this, and what it has not proved by then it seldom does.
_SHARE_FOR_REPAIRS = 0.4


def serve(found: Decisions, turn: Round, policy: Policy) -> Served:
    if not turn.claims:
        return Served()
    now, lowest = found.occupancy, min(claim.priority for claim in turn.claims)
    now.hold_room(s for s in now.broken() if policy.holds_room(s, lowest))
    match turn.kind:
        case ClaimKind.ADOPT:
            return _adopt(found, turn.claims)
        case ClaimKind.REPAIR | ClaimKind.ROOM_TO_REPAIR:
            return _repair(found, turn, policy)
        case ClaimKind.LEAVE:
            return _leave(found, *turn.claims)
        case ClaimKind.VACATE:
            for claim in turn.claims:
                maintaining.vacate(found, claim)
            return Served(list(turn.claims))
        case ClaimKind.REPLACE:
            return _replace_in_place(found, turn.claims)
        case ClaimKind.ROOM_TO_REPLACE:
            return _replace_anywhere(found, policy, turn.waiting, *turn.claims)
        case ClaimKind.PLACE:
            return _place(found, turn.claims, turn.waiting, policy)


def _adopt(found: Decisions, claims: Iterable[Claim]) -> Served:
    now, served = found.occupancy, Served()
    before = set(now.slices)
    refused = adopt_all(now, [claim.request for claim in claims if not now.members(claim.request)])
    for claim in claims:
        served.answer(claim, claim.request.name not in refused, refused.get(claim.request.name, ""))
        found.made += (
            Decision(placed.name, Reason.ADOPTION, "its request names its cubes", slice=placed)
            for placed in now.members(claim.request)
            if placed.name not in before
        )
    return served


def _place(
    found: Decisions, claims: Collection[Claim], waiting: Collection[Claim], policy: Policy
) -> Served:
    return QueueWalk(found, policy, partial(_place_together, policy)).serve(claims, waiting)


def _place_together(
    policy: Policy, found: Decisions, requests: Sequence[Request]
) -> tuple[SolverReport, float]:
    now, (first, *others) = found.occupancy, requests
    new = [name for request in requests for name in now.missing(request)]
    proof, top_victim = SolverReport(), -inf
    if not others and first.count == 1 and (places := Ask(first, now.fleet).places(now.spaces)):
        now.add(now.new_slice(first.name, first, places[0].pod, places[0][1:3]))
    else:
        top = max(r.priority for r in requests) if first.preempts else -inf
        budget = policy.budget(now, top, found.moves_left)
        packing, proof = best_packing(Instance(now, requests, budget), policy.options.effort)
        _carry_out(found, packing)
        top_victim = packing.top_victim
    maintaining.leave_marked_cubes(found, new, are_new=True)
    return proof, top_victim


def _repair(found: Decisions, turn: Round, policy: Policy) -> Served:
    now, served, lowest = found.occupancy, Served(), inf
    requests = [claim.request for claim in turn.claims if now.broken(claim.request)]
    broken = [placed for request in requests for placed in now.broken(request)]
    in_hand = mending.repair_what_fits(now.copy(), requests) if requests else now
    if any(map(in_hand.broken, requests)):
        top = max(r.priority for r in requests)
        budget = policy.budget(now, top if top >= turn.displaces_from else -inf, found.moves_left)
        instance = Instance(now, (), budget, repairs=requests, displaces_from=turn.displaces_from)
        packing, served.proof = best_packing(instance, policy.options.effort * _SHARE_FOR_REPAIRS)
        _carry_out(found, packing)
        lowest = max(turn.displaces_from, packing.top_victim + 1)
        for placed in (s for request in requests for s in now.broken(request)):
            if not mending.runs_in_its_pod(now, placed):  # it then waits only for the switch
                with now.repairing(placed.name):
                    mending.repair_in_place(now, placed.name)
    else:
        now = found.occupancy = in_hand
    told = {decision.name for decision in found.made}
    for was in broken:
        if was.name in now.slices and None not in now.slices[was.name].cubes:
            cause = "it was broken; " * (was.name not in told) + mending.new_place(now, was)
            found.made.append(Decision(was.name, Reason.REPAIR, cause))
    for claim in turn.claims:
        is_met, has_had_room = not now.broken(claim.request), claim.priority >= lowest
        served.answer(replace(claim, kind=ClaimKind.REPAIR), is_met)
        if has_had_room and not is_met:
            served.answer(replace(claim, kind=ClaimKind.ROOM_TO_REPAIR), is_met)
    return served


def _carry_out(found: Decisions, packing: Packing) -> None:
    budget, slices = packing.instance.budget, packing.instance.displaceable
    found.passed_over |= dict.fromkeys(budget.passed_over)
    found.moves_left -= len(packing.moved)
    for name, heir in carry_out(packing, found.occupancy).items():
        if name in packing.evicted:
            decision = Decision(
                name, Reason.PREEMPTION, f"preempted for {heir}", heir, slices[name]
            )
        else:
            decision = Decision(name, Reason.MAKING_ROOM, f"moved to make room for {heir}", heir)
        found.made.append(decision)
    for giver, gifts in packing.gifts_by_giver().items():
        heirs = listed(dict.fromkeys(gifts.values()), 3)
        cause = f"its good {listed(gifts, 4)} went to repair {heirs}"
        found.made.append(Decision(giver, Reason.SALVAGE, cause))


def _leave(found: Decisions, claim: Claim) -> Served:
    now = found.occupancy
    placed = now.slices.get(claim.member)
    pod = now.spaces[placed.pod].pod if placed else None
    if not (placed and pod and reasons_to_leave(pod, now.ours, placed, claim.heals)):
        return Served([claim])
    if None in placed.cubes:
        return Served(refused=[Refusal(claim, Hindrance.BROKEN)])
    # A slice that cannot be healed may still be able to leave a draining cube.
    for heal in (True, False) if claim.heals else (False,):
        if not (why := reasons_to_leave(pod, now.ours, placed, heal)):
            continue
        leaving = diagnose(pod, now.ours, placed, heal=heal).leaving
        lacking = {name: space.spares_lacking for name, space in now.spaces.items()}
        may_stay_in_pod = len(why) == len(leaving)
        if (
            may_stay_in_pod
            and mending.repair_in_place(now, placed.name, leaving, healthy_only=heal)
        ) or mending.move_whole(now, placed.name, healthy_only=heal):
            home = now.slices[placed.name].pod
            taken = max(0, now.spaces[home].spares_lacking - lacking[home])
            cause = "healed: " * heal + f"{listed(why, 3)}; {mending.new_place(now, placed)}"
            reason = Reason.HEAL if claim.heals else Reason.DRAIN
            found.made.append(Decision(placed.name, reason, cause, spares_taken=taken))
            return Served()  # its next turn sees whether that was enough
    return Served(refused=[Refusal(claim, Hindrance.ROOM)])


def _replace_in_place(found: Decisions, claims: Iterable[Claim]) -> Served:
    """These take no chip that anybody else could have."""
    served, pinned = Served(), [claim for claim in claims if claim.request.cubes]
    # All at once, so that two slices can trade cubes; failing that, one by one.
    if pinned and not _replace_on_pins(found, pinned):
        served.met += pinned
    else:
        for claim in pinned:
            refused = _replace_on_pins(found, [claim])
            served.answer(claim, not refused, refused.get(claim.request.name, ""))
    for claim in (claim for claim in claims if not claim.request.cubes):
        draft, request = found.draft(), claim.request
        old = draft.occupancy.members(request)
        leaving = replacement.lift_out(draft.occupancy, request)
        replacement.on_own_cubes(draft.occupancy, request, leaving)
        is_within = _cubes(draft.occupancy.members(request)) <= _cubes(old)
        served.answer(claim, is_within and _accept_if_met(found, draft, request))
    return served


def _replace_on_pins(found: Decisions, claims: Sequence[Claim]) -> dict[str, str]:
    draft, requests = found.draft(), [claim.request for claim in claims]
    for request in requests:
        replacement.lift_out(draft.occupancy, request)
        draft.made += _replaced(found.occupancy, request)
    if not (refused := adopt_all(draft.occupancy, requests)):
        found.accept(draft)
    return refused


def _replace_anywhere(
    found: Decisions, policy: Policy, waiting: Collection[Claim], claim: Claim
) -> Served:
    """It keeps what it can of its cubes. Failing that, the solver places all that must change."""
    served, request = Served(), claim.request
    for keeps_cubes in (True, False):
        draft = found.draft()
        leaving = replacement.lift_out(draft.occupancy, request)
        has_kept = keeps_cubes and replacement.on_own_cubes(draft.occupancy, request, leaving)
        if len(draft.occupancy.members(request)) < request.least:
            _place(draft, [claim], waiting, policy)
        if (is_met := _accept_if_met(found, draft, request)) or not has_kept:
            break
    served.answer(claim, is_met)
    return served


def _accept_if_met(found: Decisions, draft: Decisions, request: Request) -> bool:
    if is_met := len(draft.occupancy.members(request)) >= request.least:
        draft.made += _replaced(found.occupancy, request)
        found.accept(draft)
    return is_met


def _replaced(before: Occupancy, request: Request) -> list[Decision]:
    old = before.members(request)
    change = form_change(before.fleet, old, request, to_the_letter=True)
    cause = "replaced: it " + (change or "changed").replace("runs", "ran", 1)
    leaving = (placed for placed in old if not replacement.stays(before.fleet, placed, request))
    return [Decision(placed.name, Reason.REPLACEMENT, cause) for placed in leaving]


def _cubes(slices: Sequence[Slice]) -> set[tuple[str, str]]:
    return {(placed.pod, cube) for placed in slices for cube in placed.held}
