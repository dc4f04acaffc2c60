"""Trying remedies through the cycle, within a limit on work that is the same on every machine."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest

from tpuplan.model.commands import Commands
from tpuplan.model.fleet import Fleet
from tpuplan.model.plan import Plan
from tpuplan.model.problem import TpuplanError
from tpuplan.placement.advice.plights import Plight, PlightKind, Scene, names_of
from tpuplan.placement.advice.proposals import ACTIONS, Proposer
from tpuplan.placement.advice.remedy import Remedy
from tpuplan.placement.advice.trial import RemedyTrial
from tpuplan.placement.explain.status import occupancy_of
from tpuplan.placement.policy import outranks
from tpuplan.placement.queue.forecast import queue_of
from tpuplan.placement.solver.allowance import Allowance, OutOfWork
from tpuplan.results.advice import Advice, Means, WaysOut

# In units of effort, of which one is about two seconds.
WORK, WORK_FOR_ONE = 0.2, 1.0
_SHARE_OF_A_TRIAL = 0.4
_COST_OF_A_RUN, _COST_OF_A_SLICE, _COST_OF_A_CUBE = 5e-4, 1.5e-5, 2e-6
_PLAIN = Remedy()
_MOST_STEPS = 6  # by which a remedy grows, when others take the room that it makes


def ways_out(
    fleet: Fleet, plan: Plan, time: int, commands: Commands, only: str | None = None
) -> WaysOut:
    """With `only`, the name of a request, more work goes to that one's troubles alone."""
    now = occupancy_of(fleet, plan, time)
    scene = Scene(now, list(now.slices.values()))
    plights = scene.plights(plan, only)
    if only:
        plights = [p for p in plights if p.request and p.request.name == only]
    if not plights:
        return WaysOut()
    search = _Search(fleet, plan, time, scene, WORK_FOR_ONE if only else WORK)
    if not (search.can_afford_a_way or only):
        return WaysOut(untried=names_of(plights))
    search.run(plights)
    return search.result(plights, commands)


class _Search:
    def __init__(self, fleet: Fleet, plan: Plan, time: int, scene: Scene, work: float) -> None:
        self.fleet, self.plan, self.time, self.scene = fleet, plan, time, scene
        self.work, self.most_for_one = Allowance(work), work * _SHARE_OF_A_TRIAL
        self.trials: dict[Remedy, RemedyTrial | None] = {}
        self.finished: set[Plight] = set()  # for which every action was tried
        cubes = sum(len(pod.cubes) for pod in fleet.pods)
        slices = len(plan.slices) + len(plan.waiting)
        self.cost = _COST_OF_A_RUN + slices * _COST_OF_A_SLICE + cubes * _COST_OF_A_CUBE

    @property
    def can_afford_a_way(self) -> bool:
        """Beside the plain run. Most ways need a second try."""
        return self.work.left >= 3 * self.cost

    def run(self, plights: list[Plight]) -> None:
        """Every plight gets its first kind of remedy before any gets its second."""
        with suppress(OutOfWork):
            if not (plain := self._try(_PLAIN)):
                return
            left = [plight for plight in plights if not plain.scene.has_ended(plight)]
            turns = ([(plight, action) for action in ACTIONS[plight.kind]] for plight in left)
            for turn in zip_longest(*turns):
                for plight, action in filter(None, turn):
                    self._pursue(plight, action, plain.scene)
                    if action is ACTIONS[plight.kind][-1]:
                        self.finished.add(plight)

    def _pursue(self, plight: Plight, action: Means, scene: Scene) -> None:
        remedy = None
        for _ in range(_MOST_STEPS):
            self.work.spend(self.cost / 4)
            if not (step := Proposer(scene, plight).propose(action)):
                return
            # Any run starts the first in line, but only in free room.
            is_asked = not plight.leads or bool(step.preempt or step.moves)
            queue = plight.kind is PlightKind.WAITING and is_asked
            grown = replace(
                remedy + step if remedy else step, queue=queue or bool(remedy and remedy.queue)
            )
            if grown == remedy or not (trial := self._try(remedy := grown)):
                return
            if (scene := trial.scene).has_ended(plight):
                if cheaper := _cheaper(plight, step, trial):
                    self._try(cheaper)
                return
            if action is Means.MOVE and not trial.stopped:
                return

    def _try(self, remedy: Remedy) -> RemedyTrial | None:
        """None if the solver needs too long for it, or if `allocate` would refuse it."""
        if remedy not in self.trials:
            self.trials[remedy] = None
            self.work.spend(self.cost)
            given = min(self.work.left, self.most_for_one)
            with suppress(OutOfWork, TpuplanError), (its := Allowance(given)).in_force():
                self.trials[remedy] = RemedyTrial(
                    self.fleet, self.plan, self.time, remedy, self.scene
                )
            self.work.left -= given - its.left
        return self.trials[remedy]

    def result(self, plights: list[Plight], commands: Commands) -> WaysOut:
        if not self.trials.get(_PLAIN):
            return WaysOut((self._untried(plights, commands),), untried=names_of(plights))
        ends: dict[RemedyTrial, list[Plight]] = {}
        for plight in plights:
            for trial in self._cheapest(plight):
                ends.setdefault(trial, []).append(plight)
        starts = self._expected_starts(plights) if any(t.stopped for t in ends) else {}
        plain_first = sorted(ends, key=lambda trial: trial.remedy.action is not Means.ALLOCATE)
        advice = tuple(trial.advice(ends[trial], commands, starts) for trial in plain_first)
        helped = {plight for its in ends.values() for plight in its}
        left = [plight for plight in plights if plight not in helped]
        return WaysOut(
            advice,
            names_of(plight for plight in left if plight in self.finished),
            names_of(plight for plight in left if plight not in self.finished),
        )

    def _expected_starts(self, plights: list[Plight]) -> dict[str, int]:
        """Of those that are first in a line, and so wait for nobody else in the queue."""
        heads = {plight.name for plight in plights if plight.leads}
        queue = queue_of(self.scene.now, [u for u in self.plan.waiting if u.name in heads])
        return {q.entry.name: q.expected_start for q in queue if q.expected_start}

    def _cheapest(self, plight: Plight) -> Iterator[RemedyTrial]:
        """One of each action. Where a plain run will do, nothing else is advised."""
        working = [t for t in self.trials.values() if t and t.scene.has_ended(plight)]
        actions = set[Means]()
        for trial in sorted(working, key=lambda t: (t.remedy.action is not Means.ALLOCATE, t.cost)):
            if actions.isdisjoint((trial.remedy.action, Means.ALLOCATE)):
                actions.add(trial.remedy.action)
                yield trial

    def _untried(self, plights: list[Plight], commands: Commands) -> Advice:
        """Only a drain or the clock makes a plain run stop anything."""
        may_stop = self.scene.draining or self.fleet.windows or self.fleet.campaigns
        summary = "Run allocate. So much has changed that what it would do was not tried here."
        line = commands.allocate(*["--dry-run"] * bool(may_stop))
        return Advice(Means.ALLOCATE, names_of(plights), summary, (line,))


def _cheaper(plight: Plight, step: Remedy, trial: RemedyTrial) -> Remedy | None:
    """What a remedy that has worked suggests. `step` is the last that was added to it."""
    remedy, stopped = trial.remedy, [placed.request for placed in trial.stopped]
    if step.release:  # the earlier ones may only have brought back what now goes
        return replace(remedy, release=step.release)
    priority = plight.request.priority if plight.request else 0
    may_go = all(
        not (its.workload or its.protected) and outranks(priority, its.priority) for its in stopped
    )
    if step.preempt and stopped and may_go:
        names = tuple(dict.fromkeys(its.name for its in stopped))  # the solver saw every pod
        return Remedy(Means.RELEASE, release=names, queue=remedy.queue and not plight.leads)
    if (step.serviced or step.reopen) and plight.request:
        members = trial.scene.members.get(plight.request.name, ())
        fewer = remedy.only_for({(placed.pod, cube) for placed in members for cube in placed.held})
        return fewer if fewer.parts else None
    return None
