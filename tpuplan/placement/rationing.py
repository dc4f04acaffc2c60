"""As many of an allocation's stops as a limit allows. One that is refused holds up no other."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace

from tpuplan.model.history import EventKind
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, slices_named
from tpuplan.model.problem import Problem, TpuplanError
from tpuplan.model.request import Request, from_same_files
from tpuplan.results.allocation import Allocation, Stop
from tpuplan.text.names import fold

Allocate = Callable[[list[Request] | None, Options], Allocation]
_REFUSED = ("protected", "needs-restart", "changed-request", "too-many-stops")


class Rationing:
    """It plans with no limit, to see what would stop, and then again with only some allowed."""

    def __init__(
        self, allocate: Allocate, requests: list[Request] | None, plan: Plan, options: Options
    ) -> None:
        self.allocate, self.requests, self.slices = allocate, requests, plan.slices
        self.options = options
        self.refusals: list[Problem] = []  # for other reasons than the limit
        self.put_off: list[Stop] = []
        self.kept_by_budgets: list[Stop] = []
        self._barred = {s.name for s in plan.slices if s.pod in options.frozen}

    def within(self, most: int) -> Allocation:
        wanted, budgeted = self._attempt(None, self._barred, ()), self.options.workloads.budgeted
        self.kept_by_budgets = [stop for stop in wanted.stops if stop.name in budgeted]
        self._barred.update(budgeted)
        if self.kept_by_budgets:
            wanted = self._attempt(None, self._barred, ())
        if len(wanted.stops) <= most:
            return wanted
        self.options = replace(self.options, strict=False)  # what has to wait is no faulty request
        stops, groups = {stop.name for stop in wanted.stops}, _groups(wanted)
        running = {s.name for s in self.slices if s.can_run}

        def allowing(names: set[str]) -> Allocation:
            return self._attempt(most, self._barred | (stops - names), running - names, names)

        best, made = allowing(set()), set[str]()
        # Stops may prove useless without others that must wait, and then the next have their turn.
        while not self.options.fresh and (batch := _take(groups, most - len(best.stops))):
            best = allowing(made | batch)
            made = {stop.name for stop in best.stops}
        self.put_off = [stop for stop in wanted.stops if stop.name not in made]
        return best

    def _attempt(
        self,
        most: int | None,
        refused: set[str],
        spared: Collection[str],
        allowed: Collection[str] = (),
    ) -> Allocation:
        """It adds to `refused` until the guards pass."""
        while True:
            requests, options = self._without(refused)
            options = replace(options, max_stops=most, spared=frozenset({*refused, *spared}))
            try:
                return self.allocate(requests, options)
            except TpuplanError as error:
                codes = {problem.code for problem in error.problems}
                names = {p.slice for p in error.problems if p.slice} - refused - set(allowed)
                if "changed-request" in codes and requests is not None:
                    self.requests = None
                elif names and codes.issubset(_REFUSED):
                    refused |= names
                else:
                    raise
                self.refusals += [p for p in error.problems if p.slice and p.slice not in allowed]

    def _without(self, refused: set[str]) -> tuple[list[Request] | None, Options]:
        """The requests and options, less each flag and edit that would stop one of these slices."""
        options, kept = self.options, [s for s in self.slices if s.name in refused]
        was = {fold(placed.request.name): placed.request for placed in kept}
        healed = (s.name for n in options.heal for s in slices_named(n, self.slices, "--heal"))
        options = replace(
            options,
            fresh=options.fresh and not refused,
            release=tuple(name for name in options.release if fold(name) not in was),
            replace=tuple(name for name in options.replace if fold(name) not in was),
            heal=tuple(name for name in healed if name not in refused),
        )
        if self.requests is None:
            return None, replace(options, prune=False, replace=(), fresh=False)
        asked = {
            key: replace(r, resilient=r.resilient or was[key].resilient) if key in was else r
            for r in self.requests
            for key in [fold(r.name)]
        }
        unpruned = (r for key, r in was.items() if options.prune and key not in asked)
        return from_same_files(self.requests, [*asked.values(), *unpruned]), options


def _groups(allocation: Allocation) -> list[set[str]]:
    """The stops that are of use only together; those of the lowest priority come first."""
    events, groups = {event.slice: event for event in allocation.events}, defaultdict(list)
    for stop in allocation.stops:
        event = events.get(stop.name)
        if stop.heir:
            groups["heir", stop.heir].append(stop)
        elif event and event.before and event.event is not EventKind.MOVED:
            groups["gang", event.before.request.name].append(stop)
        else:
            groups["slice", stop.name].append(stop)
    ordered = sorted(groups.values(), key=lambda group: max(stop.priority for stop in group))
    return [{stop.name for stop in group} for group in ordered]


def _take(groups: list[set[str]], most: int) -> set[str]:
    """Takes out of the list the first groups that fit."""
    batch: set[str] = set()
    for group in list(groups):
        if len(batch) + len(group) <= most:
            batch |= group
            groups.remove(group)
    return batch
