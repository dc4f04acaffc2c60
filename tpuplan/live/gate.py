"""The one gate before any circuit or Slice is removed."""

import shlex
from collections.abc import Collection, Hashable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial

from tpuplan.files.plan.ancestry import Ancestry
from tpuplan.live.hooks import Hooks
from tpuplan.model.applied import Running
from tpuplan.model.history import EventKind
from tpuplan.model.permit import Grounds, Permit
from tpuplan.model.problem import Problem
from tpuplan.text.words import owned

_BY_FAILURE = EventKind.REPAIRED, EventKind.BROKEN
_IN_PLACE = EventKind.DEGRADED, EventKind.RESTORED


@dataclass(frozen=True, eq=False)
class Cut:
    """What a target would remove, and all that it knows about that."""

    slice: str
    pod: str
    covers: frozenset[Hashable]
    running: Running | None = None  # the slice of ours that a job may be running on
    stops: bool = False  # that slice would go down, and not merely lose a link
    by_plan: bool = False  # the plan takes it, and that plan follows the last one applied
    on_failed_part: bool = False  # as the fleet has it
    is_foreign: bool = False
    said: str | None = None  # the live system's own word that it is down

    @property
    def key(self) -> Hashable:
        """The same in every run that would stop this very slice."""
        running = self.running
        return self.slice, self.pod, running and (running.placed_by, tuple(running.cubes))

    @property
    def is_stop(self) -> bool:
        return self.stops and self.running is not None and not self.said


class Gate:
    def __init__(
        self, ancestry: Ancestry, hooks: Hooks, *, take_over: bool = False, force: bool = False
    ) -> None:
        self.ancestry, self.hooks, self.take_over, self.force = ancestry, hooks, take_over, force
        self.agreed: dict[Hashable, Cut] = {}
        self.failed: set[Hashable] = set()  # the stops whose hooks did
        self.warnings: list[Problem] = []

    def agree(self, cuts: Iterable[Cut]) -> None:
        """The stops that were shown before the question. No other may be made in this run."""
        self.agreed |= {cut.key: cut for cut in cuts if cut.is_stop}

    def permit(self, cut: Cut) -> Permit | Problem:
        grounds = self._grounds(cut)
        if isinstance(grounds, Problem):
            return grounds
        if cut.is_stop and (problem := self._checkpoint(cut)):
            return problem
        return Permit(grounds[0], cut.slice, grounds[1], cut.covers)

    def objection(self, cut: Cut) -> Problem | None:
        """Why there would be no permit, whatever its hook does. This runs nothing."""
        grounds = self._grounds(cut)
        return grounds if isinstance(grounds, Problem) else None

    def prepare(self, cuts: Iterable[Cut]) -> list[Future[str | None]]:
        """Start the hooks that these will need."""
        stops = (cut for cut in cuts if cut.is_stop and cut.key in self.agreed)
        return [self._hook(cut) for cut in stops if not self.objection(cut)]

    def finish(self, pods: Collection[str]) -> None:
        self.hooks.forget(pods, wanted=self.agreed.keys(), failed=self.failed)

    def is_restart(self, cut: Cut) -> bool:
        """Whether a failure had taken the slice down before the plan did."""
        placed_by = cut.running.placed_by if cut.running else None
        events = self.ancestry.events_since(cut.slice, placed_by)
        kinds = [event.event for event in events if event.event not in _IN_PLACE]
        which = 0 if placed_by in self.ancestry.places else -1
        ending = kinds[which] if kinds and cut.by_plan else None
        return cut.on_failed_part or ending in _BY_FAILURE

    def _grounds(self, cut: Cut) -> tuple[Grounds, str] | Problem:
        running = cut.running
        if cut.said and not cut.is_foreign:
            return Grounds.DOWN, cut.said
        if not running and not cut.is_foreign:
            return Grounds.IDLE, "no running slice has it"
        if running and cut.by_plan:
            events = self.ancestry.events_since(cut.slice, running.placed_by)
            if found := [e for e in events if not (cut.stops and e.event in _IN_PLACE)]:
                return Grounds.PLANNED, f"{found[-1].event}: {found[-1].cause}"
        who, pod = owned(cut.slice, running.owner if running else None), shlex.quote(cut.pod)
        if not self.take_over:
            message = (
                f"{who} is running in pod {cut.pod} and would be cut, but no change in this "
                f"plan's history says why. Check the plan and the pod's `control`; to cut it all "
                f"the same, pass --take-over --pod {pod}"
            )
            return Problem("no-permit", message, pod=cut.pod, slice=cut.slice)
        if running and running.protected and not self.force:
            message = f"{who} is protected, and --take-over would cut it; --force allows that"
            return Problem("protected", message, pod=cut.pod, slice=cut.slice)
        return Grounds.TAKEN_OVER, "an operator took the pod over"

    def _hook(self, cut: Cut) -> Future[str | None]:
        return self.hooks.run(cut.key, cut.slice, cut.pod, is_down=self.is_restart(cut))

    def _checkpoint(self, cut: Cut) -> Problem | None:
        about = partial(Problem, pod=cut.pod, slice=cut.slice)
        if cut.key not in self.agreed:
            message = f"{cut.slice} has begun to run since its stop was agreed to; run again"
            return about("not-confirmed", message)
        run = self._hook(cut)
        if not run.done():
            message = f"{cut.slice} keeps its place until its --before-stop has ended"
        elif not (fault := run.result()):
            return None
        elif self.is_restart(cut):
            message = (
                f"--before-stop failed for {cut.slice} ({fault}); it was already down, so that "
                "does not hold up its repair"
            )
            self.warnings.append(about("before-stop", message, severity="warning"))
            return None
        else:
            self.failed.add(cut.key)
            message = (
                f"--before-stop failed for {cut.slice} ({fault}), so it runs on, and what needs "
                "its cubes waits; run again when it can be stopped"
            )
        return about("before-stop", message)
