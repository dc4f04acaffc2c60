"""One allocation from start to end: keep, adopt, repair, replace, place, explain."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from math import inf
from typing import Self

from tpuplan.model.fleet import Fleet
from tpuplan.model.history import Happening
from tpuplan.model.holding import foreign_names, own_holders
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, Slice, SolverReport, Unplaced
from tpuplan.model.request import Request
from tpuplan.model.sources import Elsewhere
from tpuplan.placement.adoption import adopt_all, names_in_use
from tpuplan.placement.explain import notes
from tpuplan.placement.explain.drains import blocked_drains
from tpuplan.placement.explain.refusals import Explainer
from tpuplan.placement.fleet_edits import follow_fleet_edits
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.occupancy import Occupancy, TopologyFinder
from tpuplan.placement.journal import Journal
from tpuplan.placement.outcome import Consequences, Placement, consequences, final_slices
from tpuplan.placement.repair.report import repair_report
from tpuplan.placement.repair.restoration import Restoration
from tpuplan.placement.repair.schedule import Repairs, hold_cubes_for
from tpuplan.placement.replacements import Replacements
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
    elsewhere: Mapping[str, Elsewhere] | None = None,
) -> Placement:
    """`elsewhere` has the requests of the previous plan that came from files that were not read."""

    def planned(options: Options) -> _Planner:
        return _Planner(fleet, requests, previous or NO_PLAN, options, topology_of, elsewhere).run()

    return planned(options).placement(
        lambda: planned(replace(options, salvage=True)).repairs.restoration
    )


def consequences_of_repairs(fleet: Fleet, previous: Plan) -> Consequences:
    """As `place` finds with no requests and no options, without the cost of explaining the rest."""
    planner = _Planner(fleet, None, previous, Options(), standard_topology).run()
    slices = final_slices(planner.occupancy)
    return consequences(fleet, previous, planner.carried, slices, planner.journal)


class _Planner:
    def __init__(
        self,
        fleet: Fleet,
        requests: Sequence[Request] | None,
        previous: Plan,
        options: Options,
        topology_of: TopologyFinder,
        elsewhere: Mapping[str, Elsewhere] | None = None,
    ) -> None:
        self.fleet, self.previous, self.options = fleet, previous, options
        self.journal, self.was_running = Journal(), {placed.name for placed in previous.slices}
        self.wanted = follow_request_edits(
            fleet, previous, requests, options, self.journal, elsewhere or {}
        )
        self.carried = follow_fleet_edits(fleet, self.wanted.kept, previous.pods)
        self.occupancy = Occupancy(fleet, own_holders(fleet, previous), topology_of)
        for placed in self.carried.slices:
            self.occupancy.add(placed)
        for name, cause in self.carried.recabled.items():
            self.journal.record(name, Happening.MOVED, cause)
        self.admission = Admission(self.occupancy, options, self.journal)
        self.replacements = Replacements(self.admission, self.wanted.replacing)
        self.repairs = Repairs(self.admission, options.heal, self.replacements.is_due)
        self.refused: dict[str, str] = {}  # reasons that the solver has no part in
        self.reports: list[SolverReport] = []

    def run(self) -> Self:
        self.adopt_and_repair()
        self.replace_and_place()
        self.use_what_was_freed()
        return self

    def adopt_and_repair(self) -> None:
        if self.options.preempt:
            rivals = *self._absent(pinned=False), *self.wanted.growing, *self.wanted.replacing
            self.repairs.restoration.turn = max(
                (request.priority for request in rivals), default=-inf
            )
        self._adopt_and_repair(self._absent(pinned=True))
        new, foreign = self._absent(pinned=False), foreign_names(self.fleet, self.previous)
        self.refused |= names_in_use(self.fleet, new, foreign, fresh=self.options.fresh)

    def replace_and_place(self) -> None:
        """A repair or replacement that needs more room takes its turn, first among equals."""
        if self.wanted.replacing:
            self.replacements.make_those_that_need_no_room()
            self._use_freed_cubes()
        replacing = list(self.replacements.pending)
        queue = [r for r in self._absent(pinned=False) if r.name not in self.refused]
        queue += self.wanted.growing
        turns = {request.priority for request in replacing}
        if self.options.preempt:
            # A gang is never evicted by the very search that makes it grow.
            turns |= {request.priority for request in self.wanted.growing}
            turns |= {
                s.request.priority
                for s in self._broken()
                if s.request.priority < self.repairs.restoration.turn
            }
        for turn in sorted(turns, reverse=True):
            if self.options.preempt:
                hold_cubes_for(self.occupancy, self._broken(), above=turn)
            self._place([request for request in queue if request.priority > turn])
            queue = [request for request in queue if request.priority <= turn]
            if self.options.preempt:
                self.repairs.restoration.turn = turn
                self.repairs.run()
            for request in (r for r in replacing if r.priority == turn and self._runs(r)):
                self._replace_anywhere(request)
        self.repairs.restoration.turn = -inf
        self._place(queue)
        self.admission.reprieve()
        # One that was evicted when its turn came may have been put back since.
        while spared := next(filter(self._runs, self.replacements.pending), None):
            self._replace_anywhere(spared)
            self.admission.reprieve()

    def use_what_was_freed(self) -> None:
        """What was evicted, moved or replaced may have freed more than its successor took."""
        if self.admission.has_disturbed or self.wanted.replacing:
            self._use_freed_cubes()
            asked = [r for r in self._asked() if r.name not in self.refused]
            asked = [r for r in asked if r.name not in self.replacements.failed]
            lacking = [request for request in asked if self.occupancy.missing(request)]
            self.admission.place(lacking, may_disturb=False)

    def placement(self, with_salvage: Callable[[], Restoration]) -> Placement:
        slices, usage = final_slices(self.occupancy), usage_by_pod(self.occupancy)
        unplaced = self._unplaced(Explainer(self.occupancy, usage, self.options))
        waiting = [*unplaced, *self.wanted.not_tried]
        found = consequences(self.fleet, self.previous, self.carried, slices, self.journal)
        has_trouble = bool(unplaced or found.stops) or any(None in s.cubes for s in slices)
        placing = next((one for one in self.reports if one.gap is not None), SolverReport())
        repairs, repairing = repair_report(self.repairs.restoration, with_salvage)
        return Placement(
            slices,
            unplaced,
            tuple(self.wanted.not_tried),
            placing if repairing.gap is None else repairing,
            found,
            tuple(dict.fromkeys((*self.wanted.released, *found.freed))),
            frozenset(self.wanted.protected),
            blocked_drains(self.occupancy, may_have_room=bool(self.options.spared)),
            (
                *notes.repair_notes(self.repairs, slices),
                *notes.salvage_notes(repairs),
                *notes.risk_notes(self.occupancy),
                *notes.passed_over_notes(self.admission if has_trouble else None),
                *notes.adoption_notes(self.occupancy, found.events, waiting),
                *self.carried.notes,
                *self.wanted.notes,
                *notes.partial_gang_notes(slices),
            ),
            tuple(usage.values()),
            repairs,
            placing,
        )

    def _replace_anywhere(self, request: Request) -> None:
        if not self.replacements.make_anywhere(request):
            self.repairs.run()  # the old slice stays, so it is worth a repair after all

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

    def _broken(self) -> list[Slice]:
        return [placed for placed in self.occupancy.slices.values() if None in placed.cubes]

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
            if not self._runs(request):
                reason = self.refused.get(request.name) or explainer.reason(request)
                if step := self.journal.summary(evicted.get(request.name, "")):
                    reason = f"{step.cause}; {reason}"
            elif request.name in self.replacements.failed:
                why = self.replacements.why_not(request)
                reason = f"the old slice runs on, as the new one does not fit: it {why}"
            else:
                continue
            unplaced.append(Unplaced(request.name, reason, request))
        return *unplaced, *self.wanted.nameless
