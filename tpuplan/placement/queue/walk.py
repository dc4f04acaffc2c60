"""Serving the claims for a place in the order of the queue, around the room that is held."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby
from math import inf

from tpuplan.model.plan import SolverReport
from tpuplan.model.request import Request
from tpuplan.placement.claims import Claim
from tpuplan.placement.decisions import Decisions, Hindrance, Refusal, Served
from tpuplan.placement.policy import Policy, in_line
from tpuplan.placement.queue.line import Heads, known_releases, latest_end
from tpuplan.placement.queue.reservation import HOLDER, Reservation, aside_from, held_by
from tpuplan.text.times import when
from tpuplan.text.words import listed, owned

# Places some requests together. It gives its proof, and the highest priority that it evicted.
Placer = Callable[[Decisions, Sequence[Request]], tuple[SolverReport, float]]
_Binding = tuple[Reservation, ...]
HELD = "the room that it would fit in is held for"


class QueueWalk:
    """The first in line is served alone. Of the others, those of one run are placed together."""

    def __init__(self, found: Decisions, policy: Policy, place: Placer) -> None:
        self.found, self.policy, self.place = found, policy, place
        self.served, self.heads = Served(), Heads(found.occupancy)
        self._top_victim = -inf
        self._holds: dict[Reservation, Request] | None = None
        self._without_room: set[object] = set()

    def serve(self, claims: Collection[Claim], others: Collection[Claim]) -> Served:
        """`others` wait too, and may hold room, but are not to be served in this round."""
        if not any(claim.has_waited for claim in (*claims, *others)):
            self._serve_together(list(claims))
            return self.served
        turn, batch = set(claims), list[Claim]()
        for claim in sorted(turn.union(others), key=in_line):
            request, now = claim.request, self.found.occupancy
            leads = claim.has_waited and not now.members(request) and self.heads.would_lead(request)
            is_tried = claim in turn and (leads or not claim.is_passive) and self._may_fit(claim)
            if batch and (leads or (is_tried and claim.turn != batch[0].turn)):
                self._serve_together(batch)
                batch = []
            if claim.priority <= self._top_victim:  # an evicted request has its turn first
                break
            if is_tried and not leads:
                batch.append(claim)
            elif is_tried:
                self._serve_together([claim])
            elif claim in turn:
                self.served.answer(claim, not self.found.occupancy.missing(request))
            if leads and not self.found.occupancy.members(request):
                self.heads.note(request)
                self._holds = None
        self._serve_together(batch)
        return self.served

    def _may_fit(self, claim: Claim) -> bool:
        """A request that only waits is started in free room, but nobody is stopped for it."""
        now = self.found.occupancy
        if self.policy.may_displace and claim.request.preempts and not claim.is_passive:
            return True
        ask = self.heads.ask_of(now.terms_to_complete(claim.request))
        if ask not in self._without_room and ask.domain_with_room(now.spaces) is None:
            self._without_room.add(ask)
        return ask not in self._without_room

    def _serve_together(self, claims: list[Claim]) -> None:
        for run in self._runs(claims):
            if len({self._binding(claim) for claim in run}) > 1:
                self._serve_mixed(run)
            else:
                self._serve_alike(run)
        now = self.found.occupancy
        for claim in (claim for claim in claims if claim.priority > self._top_victim):
            if now.missing(claim.request) and (why := self._held_from(claim)):
                self.served.refused.append(Refusal(claim, Hindrance.HELD, why))
            else:
                self.served.answer(claim, not now.missing(claim.request))

    def _runs(self, claims: list[Claim]) -> Iterator[list[Claim]]:
        """Priorities stay together for as long as the same room is held from all their claims."""
        run, bindings = list[Claim](), set[_Binding]()
        for _, group in groupby(claims, lambda claim: claim.priority):
            equals = list(group)
            if run and len(bindings | set(map(self._binding, equals))) > 1:
                yield run
                run, bindings = [], set()
            run += equals
            bindings.update(map(self._binding, equals))
        yield run

    def _serve_alike(self, claims: Sequence[Claim]) -> None:
        """Those for which nobody may be stopped are placed apart, and first among equals."""
        in_order = sorted(claims, key=lambda claim: (-claim.priority, claim.request.preempts))
        for _, its in groupby(
            in_order, lambda c: c.request.preempts or not self.policy.may_displace
        ):
            self._place(list(its))

    def _place(self, claims: Sequence[Claim]) -> None:
        now = self.found.occupancy
        requests = [
            c.request for c in claims if c.priority > self._top_victim and now.missing(c.request)
        ]
        if not requests:
            return
        binding, before = self._binding(claims[0]), (len(now.slices), len(self.found.made))
        with now.keeping(HOLDER, held_by(binding, now.spaces)):
            proof, top_victim = self.place(self.found, requests)
        self.served.note(proof)
        self._top_victim = max(self._top_victim, top_victim)
        if before != (len(now.slices), len(self.found.made)):
            self._holds = None
            self._without_room.clear()

    def _serve_mixed(self, claims: list[Claim]) -> None:
        """Equals of which only some may use the held room, as they will end in time.

        Each kind is packed at its optimum, and the best of three orders is taken. What they could
        have if no room were held is the bound.
        """
        claims = [claim for claim in claims if self.policy.may_displace or self._has_room(claim)]
        kinds: dict[_Binding, list[Claim]] = {}
        for claim in claims:
            kinds.setdefault(self._binding(claim), []).append(claim)
        groups = [kinds[binding] for binding in sorted(kinds, key=len, reverse=True)]
        if len(groups) > 1 and not self.policy.may_displace:
            free = self.found.draft()
            proof, _ = self.place(free, [claim.request for claim in claims])
            chosen = [[c for c in group if free.occupancy.members(c.request)] for group in groups]
            orders = groups, groups[::-1], chosen + groups
            chips = [_chips(self._tried(order), claims) for order in orders]
            groups, best = orders[chips.index(max(chips))], max(chips)
            bound = proof.bound or _chips(free, claims) - _chips(self.found, claims)
            if (best := best - _chips(self.found, claims)) < bound:
                gap = round(1 - best / bound, 6)
                self.served.note(SolverReport("feasible", claims[0].priority, best, bound, gap))
        for group in groups:
            self._serve_alike(group)

    def _tried(self, groups: Sequence[Sequence[Claim]]) -> Decisions:
        trial = QueueWalk(self.found.draft(), self.policy, self.place)
        trial.heads = self.heads
        for group in groups:
            trial._serve_alike(group)
        return trial.found

    def _reservations(self) -> dict[Reservation, Request]:
        if self._holds is None:
            now = self.found.occupancy
            releases = known_releases(now) if self.heads.requests else []
            self._holds = self.heads.reservations(now.spaces, releases)
        return self._holds

    def _binding(self, claim: Claim) -> _Binding:
        now = self.found.occupancy
        ask = self.heads.ask_of(claim.request)
        ends = latest_end(now, ask, now.time, now.time_left(claim.request))
        return tuple(one for one in self._reservations() if one.binds(claim.priority, ends))

    def _has_room(self, claim: Claim) -> bool:
        now = self.found.occupancy
        ask = self.heads.ask_of(now.terms_to_complete(claim.request))
        return ask.domain_with_room(aside_from(self._binding(claim), now.spaces)) is not None

    def _held_from(self, claim: Claim) -> str | None:
        """In words, if only the room that is held keeps it from starting."""
        now = self.found.occupancy
        if not (binding := self._binding(claim)):
            return None
        ask = self.heads.ask_of(now.terms_to_complete(claim.request))
        if ask.domain_with_room(now.spaces) is None:
            return None
        in_its_way = (one for one in binding if not one.ask.pods.isdisjoint(ask.pods))
        return listed(held_text(self._reservations()[one], one.start) for one in in_its_way)


def held_text(holder: Request, start: float) -> str:
    who = f"{HELD} {owned(holder.name, holder.owner)}"
    if start == inf:
        return f"{who}, which is first in line at priority {holder.priority}"
    return f"{who}, which is first in line and should start at {when(start)}"


def _chips(found: Decisions, claims: Sequence[Claim]) -> int:
    return sum(len(found.occupancy.members(c.request)) * c.request.shape.chips for c in claims)
