"""One allocation: edits become a snapshot and claims, the cycle decides, and that is explained."""

from collections.abc import Iterator, Mapping, Sequence

from tpuplan.model.fleet import Fleet
from tpuplan.model.holding import foreign_names, own_holders
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, SolverReport, Unplaced, slices_named
from tpuplan.model.request import Request
from tpuplan.model.sources import Elsewhere
from tpuplan.placement.claims import Claim, ClaimKind
from tpuplan.placement.cycle import decide
from tpuplan.placement.decisions import Decision, Hindrance, Reason, summaries
from tpuplan.placement.explain import notes
from tpuplan.placement.explain.drains import blocked_drains
from tpuplan.placement.explain.notes import repair_report
from tpuplan.placement.explain.refusals import Explainer
from tpuplan.placement.fleet_edits import follow_fleet_edits
from tpuplan.placement.greedy.adoption import names_in_use
from tpuplan.placement.greedy.replacement import lift_out
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.occupancy import Occupancy, TopologyFinder
from tpuplan.placement.outcome import Consequences, Placement, consequences, final_slices
from tpuplan.placement.policy import Policy
from tpuplan.placement.request_edits import follow_request_edits
from tpuplan.text.names import natural
from tpuplan.topology.factory import standard_topology

NO_PLAN = Plan((), {})


def place(
    fleet: Fleet,
    requests: Sequence[Request] | None,
    previous: Plan | None,
    options: Options,
    topology_of: TopologyFinder = standard_topology,
    elsewhere: Mapping[str, Elsewhere] | None = None,
) -> Placement:
    """`elsewhere` has the requests of the previous plan that came from files that were not read."""
    return _PlanningRun(
        fleet, requests, previous or NO_PLAN, options, topology_of, elsewhere
    ).placement()


def consequences_of_repairs(fleet: Fleet, previous: Plan) -> Consequences:
    """As `place` finds with no requests and no options, without the cost of explaining the rest."""
    return _PlanningRun(fleet, None, previous, Options(), standard_topology).consequences


class _PlanningRun:
    def __init__(
        self,
        fleet: Fleet,
        requests: Sequence[Request] | None,
        previous: Plan,
        options: Options,
        topology_of: TopologyFinder,
        elsewhere: Mapping[str, Elsewhere] | None = None,
    ) -> None:
        self.policy = Policy(options)
        self.wanted = follow_request_edits(fleet, previous, requests, options, elsewhere or {})
        self.carried = follow_fleet_edits(fleet, self.wanted.kept, previous.pods)
        snapshot = Occupancy(fleet, own_holders(fleet, previous), topology_of)
        for placed in self.carried.slices:
            snapshot.add(placed)
        unpinned = [request for request in self.wanted.new if not request.cubes]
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
        self.slices = final_slices(self.found.occupancy)
        self.consequences = consequences(fleet, previous, self.carried, self.slices, self.decisions)

    def _claims(self) -> Iterator[Claim]:
        yield from (Claim(ClaimKind.LEAVE, s.request, s.name, heals=True) for s in self.healing)
        yield from (Claim(ClaimKind.REPLACE, request) for request in self.wanted.replacing)
        yield from (Claim(ClaimKind.PLACE, request) for request in self.wanted.growing)
        for request in self.wanted.new:
            if request.name not in self.name_clashes:
                yield Claim(ClaimKind.ADOPT if request.cubes else ClaimKind.PLACE, request)

    def placement(self) -> Placement:
        found, wanted, effects = self.found, self.wanted, self.consequences
        now, options = found.occupancy, self.policy.options
        usage = usage_by_pod(now)
        unplaced = (*self._unplaced(Explainer(now, usage, self.policy)), *wanted.nameless)
        has_trouble = unplaced or effects.stops or now.broken()
        placing = next((proof for proof in found.placing if proof.gap is not None), SolverReport())
        repairs, repairing = repair_report(found)
        return Placement(
            self.slices,
            unplaced,
            tuple(wanted.not_tried),
            repairing or placing,
            effects,
            tuple(dict.fromkeys((*wanted.released, *effects.freed))),
            frozenset(wanted.protected),
            blocked_drains(now, may_have_room=bool(options.spared)),
            (
                *notes.repair_notes(found, self.slices, self.healing, self.policy),
                *notes.risk_notes(now),
                *notes.passed_over_notes(found.passed_over if has_trouble else (), options),
                *notes.adoption_notes(now, effects.events, [*unplaced, *wanted.not_tried]),
                *self.carried.notes,
                *wanted.notes,
                *notes.partial_gang_notes(self.slices),
            ),
            tuple(usage.values()),
            repairs,
            placing,
        )

    def _unplaced(self, explainer: Explainer) -> Iterator[Unplaced]:
        """The requests that do not run, and the replacements that did not fit."""
        found, told = self.found, summaries(self.found.made)
        evicted = {d.slice.request.name: d.name for d in found.by(Reason.PREEMPTION) if d.slice}
        kinds = ClaimKind.ADOPT, ClaimKind.PLACE, ClaimKind.REPLACE
        refusals = [refusal for refusal in found.refusals if refusal.claim.kind in kinds]
        asked = {r.name: r for r in self.wanted.new if r.name in self.name_clashes}
        asked |= {refusal.claim.request.name: refusal.claim.request for refusal in refusals}
        replacing = {r.claim.request.name for r in refusals if r.claim.kind is ClaimKind.REPLACE}
        known = self.name_clashes | {
            r.claim.request.name: r.detail for r in refusals if r.hindrance is Hindrance.PINS
        }
        for request in sorted(asked.values(), key=lambda r: (-r.priority, natural(r.name))):
            name = request.name
            if name in replacing:
                why = known.get(name) or self._why_not_replaced(request)
                reason = f"the old slice runs on, as the new one does not fit: it {why}"
                yield Unplaced(name, reason, request)
            elif not found.occupancy.members(request):
                eviction = f"{told[evicted[name]].cause}; " if name in evicted else ""
                reason = known.get(name) or explainer.reason(request)
                yield Unplaced(name, eviction + reason, request)

    def _why_not_replaced(self, request: Request) -> str:
        """Its own cubes count as free, and the members that stay hold it to their zone."""
        lift_out(trial := self.found.occupancy.copy(), request)
        explainer = Explainer(trial, usage_by_pod(trial), self.policy)
        return explainer.reason(trial.terms_to_complete(request))
