"""The brake of `sync`: which pods have so much new trouble that the monitoring is in doubt."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from tpuplan.live.alarm import WINDOW_SECONDS, is_too_much_for_fleet, is_too_much_for_pod
from tpuplan.live.troubles import PodTroubles, marks_in
from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.holding import own_holders
from tpuplan.model.plan import Plan, by_pod
from tpuplan.model.problem import Problem
from tpuplan.model.sync_memory import Hold, NewFailure, SyncMemory
from tpuplan.text.names import fold, natural
from tpuplan.text.words import listed

_NEXT_STEP = (
    "That may be a fault in the monitoring. If so, take the marks back with `mark ... ok` or "
    "a new import; if they are true, run `tpuplan allocate`"
)


class Brake:
    """One turn's judgement. `accepted` is the fleet as a person allocated it since the last one."""

    def __init__(
        self, fleet: Fleet, plan: Plan, memory: SyncMemory, now: float, accepted: Fleet | None
    ) -> None:
        self.fleet, self.now, self._marks = fleet, now, marks_in(fleet)
        self._known = set(memory.known).union(*(marks_in(accepted).values() if accepted else ()))
        slices = {fold(name): its for name, its in by_pod(plan.slices).items()}
        ours = own_holders(fleet, plan)
        self._found = {
            pod.name: PodTroubles(pod, slices.get(fold(pod.name), ()), ours, self._known)
            for pod in fleet.pods
        }
        self._troubles: list[NewFailure] = []
        self._earlier: dict[str | None, float] = {}  # from when each hold that may go on counts
        self._recall(memory, is_answered=accepted is not None)
        self.holds: list[Hold] = []
        self.problems: list[Problem] = []
        self._judge_fleet()
        for pod in fleet.pods:
            self._judge_pod(pod)

    @property
    def held(self) -> set[str]:
        """The pods that are to be left as they are."""
        pods = {hold.pod for hold in self.holds}
        return {pod.name for pod in self.fleet.pods if pod.name in pods or None in pods}

    def remembered(self, memory: SyncMemory, *, is_followed: bool) -> SyncMemory:
        """`is_followed` if a plan follows the marks, in the pods that are not held."""
        left = self.held if is_followed else self._marks.keys()
        known = (its & self._known if pod in left else its for pod, its in self._marks.items())
        return replace(
            memory,
            known=tuple(sorted(mark for its in known for mark in its)),
            troubles=tuple(replace(t, waits=t.waits and t.pod in left) for t in self._kept(left)),
            holds=tuple(self.holds),
        )

    def _kept(self, left: Collection[str]) -> Iterator[NewFailure]:
        for trouble in self._troubles:
            starts = [h.counts_from for h in self.holds if h.pod in (None, trouble.pod)]
            is_counted = trouble.since >= min([self.now - WINDOW_SECONDS, *starts])
            if is_counted or (trouble.waits and trouble.pod in left):
                yield trouble

    def _recall(self, memory: SyncMemory, *, is_answered: bool) -> None:
        """A time in the future is taken as now, so that a clock that is put back frees nothing."""
        found = self._found
        before = [
            replace(t, since=min(t.since, self.now))
            for t in memory.troubles
            if t.pod in found and t.cube not in found[t.pod].confirmed
        ]
        waited = {
            (t.pod, t.cube): t.since for t in before if t.waits and t.cube in found[t.pod].cubes
        }
        followed = [trouble for trouble in before if not trouble.waits]
        for hold in memory.holds:
            if any(hold.pod in (None, pod) for pod, _ in waited):
                self._earlier[hold.pod] = hold.counts_from
            elif is_answered:
                followed = [t for t in followed if hold.pod not in (None, t.pod)]
        self._troubles = followed + [
            NewFailure(pod, cube, waited.get((pod, cube), self.now), stops, waits=True)
            for pod, its in found.items()
            for cube, stops in its.cubes.items()
        ]

    def _counted(self, pod: str | None) -> tuple[float, list[NewFailure]]:
        """From when trouble counts here, and that trouble; none, if there is nothing to hold."""
        earlier = (since for scope, since in self._earlier.items() if scope in (None, pod))
        start = min([self.now - WINDOW_SECONDS, *earlier])
        its = [t for t in self._troubles if pod in (None, t.pod) and t.since >= start]
        return start, its if any(trouble.waits for trouble in its) else []

    def _judge_fleet(self) -> None:
        start, troubles = self._counted(None)
        cubes, total = _cubes(troubles), sum(len(pod.cubes) for pod in self.fleet.pods)
        if is_too_much_for_fleet(troubled=len(cubes), cubes=total):
            self.holds.append(Hold(None, start))
            self.problems.append(_blocker(None, cubes, total))

    def _judge_pod(self, pod: Pod) -> None:
        start, troubles = self._counted(pod.name)
        cubes, stops = _cubes(troubles), {n: c for t in troubles for n, c in t.stops.items()}
        if is_too_much_for_pod(
            troubled=len(cubes),
            cubes=len(pod.cubes),
            chips_stopped=sum(stops.values()),
            chips_running=sum((self._found[pod.name].running | stops).values()),
        ):
            if pod.name not in self.held:
                self.problems.append(_blocker(pod.name, cubes, len(pod.cubes)))
            self.holds.append(Hold(pod.name, start))


def _cubes(troubles: list[NewFailure]) -> list[str]:
    return sorted({f"{trouble.pod}/{trouble.cube}" for trouble in troubles}, key=natural)


def _blocker(pod: str | None, cubes: list[str], total: int) -> Problem:
    message = (
        f"{f'pod {pod}' if pod else 'the whole fleet'} is left as it is: {len(cubes):,} of its "
        f"{total:,} cubes have new failures under running slices ({listed(cubes, 3)}). {_NEXT_STEP}"
    )
    return Problem("brake", message, pod=pod)
