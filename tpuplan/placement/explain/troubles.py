"""The slices that are not well on today's fleet: why, and whether `allocate` would help."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from tpuplan.model.fleet import Fleet, Pod
from tpuplan.model.history import EventKind
from tpuplan.model.holding import failed_as
from tpuplan.model.options import Options
from tpuplan.model.plan import Plan, Slice, SliceState
from tpuplan.placement.explain.status import occupancy_of
from tpuplan.placement.inventory.assess import faults_of
from tpuplan.placement.inventory.diagnose import causes_of_loss, diagnose
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.planner import place
from tpuplan.results.history import Entry
from tpuplan.results.report import Condition, Since, Trouble
from tpuplan.text.words import listed

_WORSENING = (SliceState.OK, SliceState.DEGRADED, SliceState.BROKEN)


def troubles(fleet: Fleet, plan: Plan, history: Sequence[Entry], time: int) -> dict[str, Trouble]:
    occupancy, recorded = occupancy_of(fleet, plan, time), {s.name: s for s in plan.slices}
    found, losses = [], _Losses(occupancy, history)
    for placed in occupancy.slices.values():
        pod, was = occupancy.spaces[placed.pod].pod, recorded[placed.name]
        if placed.paused_for:
            found.append(
                Trouble(placed, Condition.PAUSED, (f"a {placed.paused_for} needs its parts",), None)
            )
            continue
        diagnosis = diagnose(pod, occupancy.ours, placed)
        damage = [*diagnosis.lost.values(), *filter(None, [failed_as(pod, placed)])]
        causes = [*_dead_parts(pod, placed), *damage, *diagnosis.at_risk.values()]
        causes += losses.causes(placed) if None in placed.cubes else []
        causes += faults_of(placed, pod) if placed.shape.is_whole_cubes else []
        since = Since.FAILED if damage else _since(was, placed)
        condition = _condition(was, placed, bool(damage), bool(diagnosis.at_risk))
        if since or condition is not Condition.OK:
            found.append(Trouble(placed, condition, tuple(dict.fromkeys(causes)), since))
    if all(trouble.condition.runs for trouble in found):
        return {trouble.slice.name: trouble for trouble in found}
    trial = place(fleet, None, plan, Options(now=time))
    running = {s.name: s for s in trial.slices if s.can_run}
    return {t.slice.name: replace(t, repaired=running.get(t.slice.name)) for t in found}


def _dead_parts(pod: Pod, placed: Slice) -> list[str]:
    """A diagnosis names one failure a cube, but a person has to mend them all."""
    lost = [entry.cube for entry in placed.lost] if placed.shape.is_whole_cubes else []
    failures = (failure for cube in (*placed.held, *lost) for failure in pod.failures_of(cube))
    return [f"{f.part} {f.address} failed" for f in failures if f.chips & placed.mask]


def _since(was: Slice, now: Slice) -> Since | None:
    # Circuits are counted by switch, as a cube may have been renamed.
    before, after = (Counter(fibre.switch for fibre in s.left_out) for s in (was, now))
    if after - before or _WORSENING.index(now.state) > _WORSENING.index(was.state):
        return Since.FAILED
    return Since.MENDED if before != after or was.state is not now.state else None


def _condition(was: Slice, now: Slice, is_damaged: bool, is_at_risk: bool) -> Condition:
    # One that its manager has brought back has all its cubes again, and runs.
    is_revived = None in was.cubes and None not in now.cubes
    if was.state is SliceState.BROKEN and not is_revived:
        return Condition.BROKEN
    if is_damaged or now.state is SliceState.BROKEN:
        return Condition.DOWN
    if is_at_risk:
        return Condition.AT_RISK
    return Condition.DEGRADED if now.state is SliceState.DEGRADED else Condition.OK


class _Losses:
    """Why a slice lacks cubes. Old plans, and partitions, keep no record of what was lost."""

    def __init__(self, occupancy: Occupancy, history: Sequence[Entry]) -> None:
        self.occupancy, self.history = occupancy, history

    def causes(self, placed: Slice) -> list[str]:
        pod, lost = self.occupancy.spaces[placed.pod].pod, placed.lost
        lasting = causes_of_loss(pod, self.occupancy.ours, placed)
        heirs = defaultdict(list)
        for entry in lost:
            if heir := self._torus_on.get((pod.name, entry.cube)):
                heirs[heir].append(f"{pod.name}/{entry.cube}")
        lasting += [f"it lost {listed(its, 4)} to {heir}" for heir, its in heirs.items()]
        if lasting:
            return lasting
        if lost:
            cubes = listed((f"{pod.name}/{entry.cube}" for entry in lost), 4)
            return [f"it lost {cubes}, where nothing is wrong any more"]
        return [self._logged.get(placed.name, "the plan does not record what it lost")]

    @cached_property
    def _torus_on(self) -> dict[tuple[str, str], str]:
        tori = (s for s in self.occupancy.slices.values() if s.shape.is_whole_cubes)
        return {(placed.pod, cube): placed.name for placed in tori for cube in placed.held}

    @cached_property
    def _logged(self) -> dict[str, str]:
        events = (event for entry in self.history for event in entry.events)
        return {event.slice: event.cause for event in events if event.event == EventKind.BROKEN}
