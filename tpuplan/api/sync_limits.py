"""The limits within which one turn of `sync` plans, and what it must remember for them."""

from dataclasses import replace
from pathlib import Path

from tpuplan.api.allocate import allocate
from tpuplan.files.plan import brake_flag
from tpuplan.files.state.store import StateStore
from tpuplan.files.state.sync_memory import read_memory, save_memory
from tpuplan.live.brake import Brake
from tpuplan.live.clock import believed
from tpuplan.live.held_pods import is_left_alone, with_pods_held
from tpuplan.live.unattended import kept_by_budget, stop_put_off
from tpuplan.model.fleet import Fleet
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan
from tpuplan.model.problem import Problem, refusal
from tpuplan.model.request import Request
from tpuplan.model.sync_memory import ClockReading, SyncMemory
from tpuplan.placement.rationing import Rationing
from tpuplan.placement.snapshot import NO_PLAN
from tpuplan.results.allocation import Allocation

_HOUR = 3600


class Limits:
    """`judge` and `allocate` write nothing, and may be called again after a race for the plan."""

    def __init__(
        self, folder: Path, states: StateStore, clocks: ClockReading, *, is_hourly: bool
    ) -> None:
        self.folder, self.states, self.clocks, self.is_hourly = folder, states, clocks, is_hourly
        self._is_released = brake_flag.is_released(folder)
        self._before = self._saved = read_memory(states.path)
        self.now, self.doubt = now, _ = believed(clocks, self._before.clock)
        self._stops = tuple(min(then, now) for then in self._before.stops if then > now - _HOUR)
        self._previous: Plan | None = None
        self.brake = Brake(Fleet(()), NO_PLAN, SyncMemory(), now, None)  # until `judge`
        self.blockers: list[Problem] = []
        self.endings = self._before.endings or {}  # since when each workload has been over
        self.kept: dict[str, str] = {}  # the slices that a budget has spared, and why

    @property
    def next_allowance(self) -> float | None:
        """When the oldest of the last hour's stops no longer counts."""
        return min(self._stops) + _HOUR if self._stops else None

    def judge(self, fleet: Fleet, on_file: Fleet, previous: Plan | None) -> None:
        """`on_file` is the fleet before this turn's refresh, which is all that a person saw."""
        plan, self._previous = previous or NO_PLAN, previous
        is_answered = self._is_released or set(self._before.plans).isdisjoint(
            brake_flag.stands_for(self.folder, plan.digest)
        )
        self.brake = Brake(fleet, plan, self._before, self.now, on_file if is_answered else None)
        self.blockers = [*self.brake.problems]
        is_timed = plan.time is not None or fleet.windows or fleet.campaigns or self.endings
        if self.doubt and (is_answered or not is_timed):
            self.now, self.doubt = self.clocks.wall, None
        self.blockers += filter(None, [self.doubt])

    def allocate(self, requests: list[Request] | None, options: Options) -> Allocation:
        plan, held, most = self._previous or NO_PLAN, self.brake.held, options.max_stops or 0
        fleet = with_pods_held(self.brake.fleet, plan, held)
        rationing = Rationing(
            lambda asked, how: allocate(fleet, asked, previous=self._previous, options=how),
            requests,
            plan,
            replace(
                options,
                queue=True,
                frozen=frozenset(held),
                now=self.now,
                trusts_clock=not self.doubt,
            ),
        )
        found = rationing.within(max(0, most - len(self._stops) * self.is_hourly))
        self.blockers += rationing.refusals
        self.kept = {s.name: options.workloads.budgeted[s.name] for s in rationing.kept_by_budgets}
        self.blockers += [kept_by_budget(s, self.kept[s.name]) for s in rationing.kept_by_budgets]
        self.blockers += [
            stop_put_off(stop, most, is_hourly=self.is_hourly) for stop in rationing.put_off
        ]
        if touched := [pod for pod in sorted(held) if not is_left_alone(pod, plan, found.plan)]:
            raise refusal(
                "brake",
                f"an edit of the fleet or the requests would change pod {touched[0]}, which the "
                "brake holds, so no pod is changed; undo the edit, or release the brake",
            )
        return found

    def intend(self, allocation: Allocation) -> None:
        """Before the plan is written, so that a kill forgets no stop and no trouble."""
        self._save(self._after(allocation, self._previous, allocation.plan))
        brake_flag.note_sync(self.folder)
        brake_flag.lower_flag(self.folder)  # its own save releases nothing

    def settle(self, written: Allocation | None) -> None:
        """At the end of planning. A turn that neither planned nor braked leaves no trace."""
        if written:
            self._save(self._after(written, written.plan))
        elif self.brake.holds:
            memory = self.brake.remembered(self._before, is_followed=False)
            self._save(replace(memory, plans=_digests(self._previous), stops=self._stops))
        else:
            self._save(self._before)
            return
        if self._is_released:
            brake_flag.forget_release(self.folder)
        if self.brake.holds or self.doubt:
            brake_flag.raise_flag(self.folder)

    def _after(self, allocation: Allocation, *plans: Plan | None) -> SyncMemory:
        made = [self.now] * len(allocation.stops) * self.is_hourly
        memory = self.brake.remembered(self._before, is_followed=True)
        clock = self._before.clock if self.doubt else self.clocks
        is_timed = allocation.plan.time is not None or self.endings
        return replace(
            memory,
            plans=_digests(*plans),
            stops=(*self._stops, *made),
            clock=clock if is_timed else None,
            endings=self.endings or None,
        )

    def _save(self, memory: SyncMemory) -> None:
        if memory != self._saved:
            self.states.make()
            save_memory(self.states.path, memory)
            self._saved = memory


def _digests(*plans: Plan | None) -> tuple[str, ...]:
    return tuple(dict.fromkeys(plan.digest for plan in plans if plan and plan.digest))
