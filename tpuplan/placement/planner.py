"""One allocation from start to end: keep, adopt, repair, replace, place, explain."""

from collections.abc import Sequence

from tpuplan.model.fleet import Fleet
from tpuplan.model.history import Happening
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, SolverReport, Unplaced
from tpuplan.model.request import Request
from tpuplan.placement import replacement
from tpuplan.placement.adoption import adopt_all, names_in_use
from tpuplan.placement.explain import notes
from tpuplan.placement.explain.drains import blocked_drains
from tpuplan.placement.explain.refusals import Explainer
from tpuplan.placement.fleet_edits import follow_fleet_edits
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.occupancy import Occupancy, TopologyFinder
from tpuplan.placement.journal import Journal
from tpuplan.placement.outcome import Placement, consequences, final_slices
from tpuplan.placement.repair.schedule import Repairs
from tpuplan.placement.request_edits import follow_request_edits
from tpuplan.placement.solver.admission import Admission
from tpuplan.text.names import natural
from tpuplan.topology.factory import standard_topology

NO_PLAN = Plan((), {})


def place(
    fleet: Fleet,
    requests: Sequence[Request] | None,
    previous: Plan | None,
    options: Options,
    topology_of: TopologyFinder = standard_topology,
) -> Placement:
    planner = _Planner(fleet, requests, previous or NO_PLAN, options, topology_of)
    planner.adopt_and_repair()
    planner.replace_and_place()
    planner.use_what_was_freed()
    return planner.placement()


class _Planner:
    def __init__(
        self,
        fleet: Fleet,
        requests: Sequence[Request] | None,
        previous: Plan,
        options: Options,
        topology_of: TopologyFinder,
    ) -> None:
        self.fleet, self.previous, self.options = fleet, previous, options
        self.journal, self.was_running = Journal(), {placed.name for placed in previous.slices}
        self.wanted = follow_request_edits(fleet, previous, requests, options, self.journal)
        self.carried = follow_fleet_edits(fleet, self.wanted.kept, previous.pods)
        self.occupancy = Occupancy(fleet, previous.holders(fleet), topology_of)
        for placed in self.carried.slices:
            self.occupancy.add(placed)
        for name, cause in self.carried.recabled.items():
            self.journal.record(name, Happening.MOVED, cause)
        self.admission = Admission(self.occupancy, options, self.journal)
        self.repairs = Repairs(self.admission, options.heal)
        self.refused: dict[str, str] = {}  # reasons that the solver has no part in
        self.not_replaced: list[Request] = []
        self.reports: list[SolverReport] = []

    def adopt_and_repair(self) -> None:
        self._adopt_and_repair(self._absent(pinned=True))
        if not self.options.fresh:
            self.refused |= names_in_use(self.fleet, self._absent(pinned=False))

    def replace_and_place(self) -> None:
        """A replacement that needs more room takes its turn by priority, first among equals."""
        replacing = self._replace_those_that_need_no_room()
        queue = [r for r in self._absent(pinned=False) if r.name not in self.refused]
        queue += self.wanted.growing
        # A gang is never evicted by the very search that makes it grow.
        growing = self.wanted.growing if self.options.preempt else []
        for turn in sorted({r.priority for r in (*replacing, *growing)}, reverse=True):
            self._place([request for request in queue if request.priority > turn])
            queue = [request for request in queue if request.priority <= turn]
            for request in (r for r in replacing if r.priority == turn and self._runs(r)):
                if not replacement.replace_anywhere(self.admission, request):
                    self.not_replaced.append(request)
        self._place(queue)
        self.admission.reprieve()

    def use_what_was_freed(self) -> None:
        """What was evicted, moved or replaced may have freed more than its successor took."""
        if self.admission.has_disturbed or self.wanted.replacing:
            self._use_freed_cubes()
            asked = [r for r in self._asked() if r.name not in self.refused]
            lacking = [r for r in asked if r not in self.not_replaced and self.occupancy.missing(r)]
            self.admission.place(lacking, may_disturb=False)

    def placement(self) -> Placement:
        slices, usage = final_slices(self.occupancy), usage_by_pod(self.occupancy)
        unplaced = self._unplaced(Explainer(self.occupancy, usage, self.options))
        waiting = [*unplaced, *self.wanted.not_tried]
        found = consequences(self.fleet, self.previous, self.carried, slices, self.journal)
        has_trouble = bool(unplaced or found.stops) or any(None in s.cubes for s in slices)
        return Placement(
            slices,
            unplaced,
            tuple(self.wanted.not_tried),
            next((report for report in self.reports if report.gap is not None), SolverReport()),
            found,
            tuple(dict.fromkeys((*self.wanted.released, *found.freed))),
            frozenset(self.wanted.protected),
            blocked_drains(self.occupancy),
            (
                *notes.repair_notes(self.repairs, slices),
                *notes.passed_over_notes(self.admission if has_trouble else None),
                *notes.adoption_notes(self.occupancy, found.events, waiting),
                *self.carried.notes,
                *self.wanted.notes,
                *notes.partial_gang_notes(slices),
            ),
            tuple(usage.values()),
        )

    def _replace_those_that_need_no_room(self) -> list[Request]:
        """Returns the others."""
        in_order = sorted(self.wanted.replacing, key=lambda r: (-r.priority, natural(r.name)))
        pinned = [request for request in in_order if request.cubes and self._runs(request)]
        refused = replacement.replace_pinned(self.admission, pinned)
        self.refused |= refused
        self.not_replaced += [request for request in pinned if request.name in refused]
        others = [request for request in in_order if not request.cubes and self._runs(request)]
        others = [r for r in others if not replacement.replace_in_place(self.admission, r)]
        if in_order:
            self._use_freed_cubes()
        return others

    def _use_freed_cubes(self) -> None:
        """Pinned requests and broken slices have the first call on them."""
        self._adopt_and_repair([r for r in self._absent(pinned=True) if r.name in self.refused])

    def _adopt_and_repair(self, pinned: Sequence[Request]) -> None:
        for _ in range(2):  # a repair may move what was in the way
            refused = adopt_all(self.occupancy, pinned)
            for request in pinned:
                self.refused.pop(request.name, None)
                for placed in self.occupancy.members(request):
                    if placed.name not in self.was_running:
                        self.journal.adopt(placed)
            self.refused |= refused
            self.repairs.run()
            if not (pinned := [request for request in pinned if request.name in refused]):
                break

    def _place(self, requests: Sequence[Request]) -> None:
        evicted = {placed.request.name for placed in self.admission.evicted}
        self.reports.append(self.admission.place([r for r in requests if r.name not in evicted]))

    def _runs(self, request: Request) -> bool:
        return bool(self.occupancy.members(request))

    def _absent(self, *, pinned: bool) -> list[Request]:
        return [r for r in self.wanted.new if bool(r.cubes) == pinned and not self._runs(r)]

    def _asked(self) -> list[Request]:
        """All that this run tries to place. An evicted request is tried in its newest form."""
        wanted, evicted = self.wanted, (placed.request for placed in self.admission.evicted)
        requests = *evicted, *wanted.new, *wanted.growing, *wanted.replacing
        return list({request.name: request for request in requests}.values())

    def _unplaced(self, explainer: Explainer) -> tuple[Unplaced, ...]:
        evicted = {placed.request.name: placed.name for placed in self.admission.evicted}
        unplaced = []
        for request in sorted(self._asked(), key=lambda r: (-r.priority, natural(r.name))):
            runs = self._runs(request)
            if runs and request not in self.not_replaced:
                continue
            explain = self._why_not_replaced if runs else explainer.reason
            reason = self.refused.get(request.name) or explain(request)
            if runs:
                reason = f"the old slice runs on, as the new one does not fit: it {reason}"
            elif step := self.journal.summary(evicted.get(request.name, "")):
                reason = f"{step.cause}; {reason}"
            unplaced.append(Unplaced(request.name, reason, request))
        return *unplaced, *self.wanted.nameless

    def _why_not_replaced(self, request: Request) -> str:
        """Its own cubes count as free, and the members that stay hold it to their zone."""
        attempt = replacement.Replacement(self.admission, request)
        explainer = Explainer(self.occupancy, usage_by_pod(self.occupancy), self.options)
        reason = explainer.reason(self.occupancy.terms_to_complete(request))
        attempt.finish(keep=False)
        return reason
