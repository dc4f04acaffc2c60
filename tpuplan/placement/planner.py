"""One allocation: edits become a snapshot and claims, the cycle decides, and that is explained."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from tpuplan.model.fleet import Fleet
from tpuplan.model.holding import foreign_names
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, SolverReport, Unplaced, slices_named
from tpuplan.model.request import Request
from tpuplan.model.sources import Elsewhere
from tpuplan.placement.claims import Claim, ClaimKind
from tpuplan.placement.cycle import decide
from tpuplan.placement.decisions import Decision, Reason, summaries
from tpuplan.placement.explain import notes
from tpuplan.placement.explain.drains import blocked_drains
from tpuplan.placement.explain.maintenance import outlook_of
from tpuplan.placement.explain.notes import repair_report
from tpuplan.placement.explain.refusals import Explainer
from tpuplan.placement.fleet_edits import follow_fleet_edits
from tpuplan.placement.greedy.adoption import names_in_use
from tpuplan.placement.greedy.replacement import lift_out
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.occupancy import TopologyFinder
from tpuplan.placement.outcome import Consequences, Placement, consequences, final_slices
from tpuplan.placement.policy import Policy
from tpuplan.placement.queue.forecast import queue_of
from tpuplan.placement.request_edits import follow_request_edits
from tpuplan.placement.snapshot import NO_PLAN, snapshot_of
from tpuplan.placement.timing.calendar import switches_out
from tpuplan.placement.timing.maintaining import with_kept_cubes_shut
from tpuplan.placement.timing.time_limits import with_time_left, with_time_limits
from tpuplan.text.names import fold, natural
from tpuplan.text.times import seconds_of
from tpuplan.topology.factory import standard_topology


def place(
    fleet: Fleet,
    requests: Sequence[Request] | None,
    previous: Plan | None,
    options: Options,
    topology_of: TopologyFinder = standard_topology,
    elsewhere: Mapping[str, Elsewhere] | None = None,
) -> Placement:
    """`elsewhere` has the requests of the previous plan that came from files that were not read."""
    return PlanningRun(
        fleet, requests, previous or NO_PLAN, options, topology_of, elsewhere
    ).placement()


def consequences_of_repairs(fleet: Fleet, previous: Plan, time: int) -> Consequences:
    """As `place` finds with no requests and no options, without the cost of explaining the rest."""
    return PlanningRun(fleet, None, previous, Options(now=time, trusts_clock=False)).consequences


class PlanningRun:
    def __init__(
        self,
        fleet: Fleet,
        requests: Sequence[Request] | None,
        previous: Plan,
        options: Options,
        topology_of: TopologyFinder = standard_topology,
        elsewhere: Mapping[str, Elsewhere] | None = None,
    ) -> None:
        options = replace(options, now=(time := seconds_of(options.now)))
        self.policy, self.previous = Policy(options), previous
        self.wanted = follow_request_edits(fleet, previous, requests, options, elsewhere or {})
        self.carried = follow_fleet_edits(fleet, self.wanted.kept, previous.pods)
        snapshot = snapshot_of(
            fleet, previous, self.carried.slices, time, self.wanted.used, topology_of
        )
        snapshot.new_forms = self.wanted.differing
        waiting = () if options.fresh else previous.waiting  # a fresh plan is a first plan
        self.turns = {fold(entry.name): entry.turn for entry in waiting}
        self.next_turn = max(self.turns.values(), default=-1) + 1
        self.passive = [
            u.request
            for u in self.wanted.not_tried
            if u.request and not u.request.cubes and fold(u.name) not in options.workloads.dormant
        ]
        unpinned = [request for request in (*self.wanted.new, *self.passive) if not request.cubes]
        foreign = foreign_names(fleet, previous)
        self.name_clashes = names_in_use(fleet, unpinned, foreign, fresh=options.fresh)
        running = snapshot.slices.values()
        self.healing = [s for name in options.heal for s in slices_named(name, running, "--heal")]

        self.found = decide(snapshot, self._claims(), self.policy)

        ran = {placed.name for placed in previous.slices}
        self.decisions = [
            *self.wanted.decisions,
            *(Decision(n, Reason.RECABLING, cause) for n, cause in self.carried.recabled.items()),
            *(d for d in self.found.made if not (d.reason is Reason.ADOPTION and d.name in ran)),
        ]
        now = self.found.occupancy
        is_known = options.trusts_clock
        left_alone = options.frozen if is_known else now.spaces.keys()
        self.switches_out = switches_out(now, previous.switches_out, left_alone)
        slices = final_slices(now, self.switches_out)
        self.consequences = consequences(fleet, previous, self.carried, slices, self.decisions)
        restarted = {restart.name for restart in self.consequences.restarts}
        self.slices = with_time_limits(slices, previous, now, restarted, may_start=is_known)

    def _claims(self) -> Iterator[Claim]:
        wanted, turn = self.wanted, self.next_turn
        yield from (Claim(ClaimKind.LEAVE, s.request, s.name, heals=True) for s in self.healing)
        yield from (Claim(ClaimKind.REPLACE, request, turn=turn) for request in wanted.replacing)
        yield from (Claim(ClaimKind.PLACE, request, turn=turn) for request in wanted.growing)
        for requests, is_passive in (wanted.new, False), (self.passive, True):
            for request in (r for r in requests if r.name not in self.name_clashes):
                earlier = self.turns.get(fold(request.name))
                yield Claim(
                    ClaimKind.ADOPT if request.cubes else ClaimKind.PLACE,
                    request,
                    turn=turn if earlier is None else earlier,
                    has_waited=earlier is not None,
                    is_passive=is_passive,
                )

    def placement(self) -> Placement:
        found, wanted, effects = self.found, self.wanted, self.consequences
        now, options = found.occupancy, self.policy.options
        usage = usage_by_pod(now)
        seen = with_kept_cubes_shut(now)
        explainer = Explainer(seen, usage if seen is now else usage_by_pod(seen), self.policy)
        tried = list(self._unplaced(explainer))
        unplaced = (*with_time_left(tried, now), *wanted.nameless)
        not_tried = [u for u in wanted.not_tried if not (u.request and now.members(u.request))]
        waiting = [u for u in (*unplaced, *not_tried) if not (u.request and now.members(u.request))]
        requeued = {d.slice.request.name for d in found.by(Reason.PREEMPTION) if d.slice}
        requeued -= (
            {
                s.request.name
                for s in self.slices
                if s.request != wanted.differing.get(fold(s.request.name))
            }
            if requeued
            else set()
        )
        outlook = outlook_of(now, self.policy, self.switches_out)
        has_trouble = unplaced or effects.stops or now.broken()
        placing = next((proof for proof in found.placing if proof.gap is not None), SolverReport())
        repairs, repairing = repair_report(found)
        return Placement(
            self.slices,
            unplaced,
            tuple(not_tried),
            repairing or placing,
            effects,
            tuple(dict.fromkeys((*wanted.released, *effects.freed))),
            frozenset(wanted.protected),
            blocked_drains(now, may_have_room=bool(options.spared)),
            (
                *notes.repair_notes(found, self.slices, self.healing),
                *notes.risk_notes(now),
                *notes.passed_over_notes(found.passed_over if has_trouble else (), options),
                *notes.adoption_notes(now, effects.events, [*unplaced, *not_tried]),
                *self.carried.notes,
                *(n for n in wanted.notes if n.code != "changed" or n.slice not in requeued),
                *notes.partial_gang_notes(self.slices),
                *outlook.notes,
                *notes.clock_notes(self.previous, now.time),
            ),
            tuple(usage.values()),
            repairs,
            placing,
            tuple(wanted.finished),
            tuple(sorted(now.servicing.items())),
            tuple(self.switches_out),
            queue_of(now, waiting),
            outlook,
        )

    def _unplaced(self, explainer: Explainer) -> Iterator[Unplaced]:
        """The requests that do not run, and the replacements that did not fit."""
        found, told = self.found, summaries(self.found.made)
        evicted = {d.slice.request.name: d.name for d in found.by(Reason.PREEMPTION) if d.slice}
        kinds = ClaimKind.ADOPT, ClaimKind.PLACE, ClaimKind.REPLACE
        refusals = [refusal for refusal in found.refusals if refusal.claim.kind in kinds]
        refusals = [refusal for refusal in refusals if not refusal.claim.is_passive]
        turns = {refusal.claim.request.name: refusal.claim.turn for refusal in refusals}
        asked = {r.name: r for r in self.wanted.new if r.name in self.name_clashes}
        asked |= {refusal.claim.request.name: refusal.claim.request for refusal in refusals}
        replacing = {r.claim.request.name for r in refusals if r.claim.kind is ClaimKind.REPLACE}
        known = self.name_clashes | {r.claim.request.name: r.detail for r in refusals if r.detail}
        for request in sorted(asked.values(), key=lambda r: (-r.priority, natural(r.name))):
            name = request.name
            if name in replacing:
                why = known.get(name) or self._why_not_replaced(request)
                reason = f"the old slice runs on, as the new one does not fit: it {why}"
                yield Unplaced(name, reason, request)
            elif not found.occupancy.members(request):
                eviction = f"{told[evicted[name]].cause}; " if name in evicted else ""
                reason = known.get(name) or explainer.reason(request)
                turn = self.turns.get(fold(name), turns.get(name, self.next_turn))
                yield Unplaced(name, eviction + reason, request, turn)

    def _why_not_replaced(self, request: Request) -> str:
        """Its own cubes count as free, and the members that stay hold it to their zone."""
        lift_out(trial := self.found.occupancy.copy(), request)
        explainer = Explainer(trial, usage_by_pod(trial), self.policy)
        return explainer.reason(trial.terms_to_complete(request))
