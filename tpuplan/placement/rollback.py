"""The slices as they stood after an earlier change, on today's fleet."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tpuplan.model.fleet import Fleet
from tpuplan.model.history import PlanChange
from tpuplan.model.holding import on_its_block
from tpuplan.model.plan import Plan, Slice, SolverReport, Unplaced
from tpuplan.model.problem import Problem, TpuplanError, refusal
from tpuplan.placement.decisions import Decision, Reason
from tpuplan.placement.explain import notes
from tpuplan.placement.explain.drains import blocked_drains
from tpuplan.placement.explain.maintenance import outlook_of
from tpuplan.placement.fleet_edits import follow_fleet_edits
from tpuplan.placement.inventory.cube_usage import usage_by_pod
from tpuplan.placement.inventory.diagnose import diagnose
from tpuplan.placement.inventory.eligibility import Exclusion, standing_exclusion
from tpuplan.placement.inventory.occupancy import Occupancy
from tpuplan.placement.outcome import Placement, consequences, final_slices
from tpuplan.placement.policy import Policy
from tpuplan.placement.queue.forecast import queue_of
from tpuplan.placement.snapshot import snapshot_of
from tpuplan.placement.timing.time_limits import time_used, with_time_limits
from tpuplan.text.names import fold
from tpuplan.text.words import listed, owned


def roll_back(
    fleet: Fleet, running: Plan, changes: Sequence[PlanChange], to: int, time: int
) -> Placement:
    """`changes` are those since change `to`, oldest first."""
    _check_chain(running, changes)
    carried = follow_fleet_edits(fleet, running.slices, running.pods)
    today = {placed.name: placed for placed in carried.slices}
    protected = {fold(s.request.name) for s in running.slices if s.request.protected}
    then, waited = _undone(today, running.waiting, changes)
    # A job that has finished stays so, and a pause follows the maintenance, which is not undone.
    ended = {fold(name.partition("/")[0]) for change in changes for name in change.finished}
    ended.update(fold(entry.name) for entry in running.finished)
    then = {
        n: _paused_as(s, today.get(n)) for n, s in then.items() if fold(s.request.name) not in ended
    }
    waited = [entry for entry in waited if fold(entry.name) not in ended]
    used = time_used(Plan(tuple(then.values()), {}), time) | time_used(running, time)
    occupancy = snapshot_of(fleet, running, (), time, used)
    if problems := [p for s in then.values() for p in _obstacles(occupancy, s, today.get(s.name))]:
        raise TpuplanError(problems)
    for placed in follow_fleet_edits(fleet, list(then.values()), ()).slices:
        if fold(placed.request.name) in protected:  # only its file can lift that
            placed = replace(placed, request=replace(placed.request, protected=True))
        occupancy.add(placed)
    occupancy.hold_room(occupancy.broken())
    slices, decisions = final_slices(occupancy, running.switches_out), []
    cause = f"rolled back to change {to}"
    for name in today.keys() | then.keys():
        is_same_form = name in today and name in then and _form(today[name]) == _form(then[name])
        reason = Reason.ROLLBACK if is_same_form else Reason.ROLLBACK_OF_FORM
        why = carried.recabled.get(name, cause)
        why += ", where it is broken" * (name in then and None in then[name].cubes)
        decisions.append(Decision(name, reason, why))
    for name in {u.name for u in running.waiting} - {u.name for u in waited}:
        if fold(name) not in {fold(placed.request.name) for placed in slices}:
            decisions.append(Decision(name, Reason.WITHDRAWAL, f"{cause}, before it was asked for"))
    found = consequences(fleet, running, carried, slices, decisions)
    restarted = {restart.name for restart in found.restarts}
    return Placement(
        with_time_limits(slices, running, occupancy, restarted, may_start=True),
        (),
        tuple(waited),
        SolverReport("feasible"),  # it is proved sound, and nothing was searched for
        found,
        found.freed,
        frozenset(protected),
        blocked_drains(occupancy, may_have_room=True),
        (*notes.broken_as_it_was(slices), *carried.notes),
        tuple(usage_by_pod(occupancy).values()),
        finished=running.finished,
        servicing=tuple(sorted(occupancy.servicing.items())),
        switches_out=running.switches_out,
        queue=queue_of(occupancy, waited),
        maintenance=outlook_of(occupancy, Policy(), running.switches_out),
    )


def _paused_as(then: Slice, today: Slice | None) -> Slice:
    if today and today.spot == then.spot:
        return replace(then.resumed, paused_for=today.paused_for)
    return then.resumed


def _check_chain(running: Plan, changes: Sequence[PlanChange]) -> None:
    digest, later = running.digest, "the plan"
    for change in reversed(changes):
        if change.to != digest:
            raise refusal(
                "history-gap",
                f"the history has a gap between change {change.serial} and {later}: a line is "
                "lost, or a change was not recorded. Roll back no further than that",
            )
        digest, later = change.start, f"change {change.serial}"


def _undone(
    today: dict[str, Slice], waiting: Sequence[Unplaced], changes: Sequence[PlanChange]
) -> tuple[dict[str, Slice], list[Unplaced]]:
    """The slices that ran then, and the requests that waited."""
    slices: dict[str, Slice | None] = dict(today)
    queue: dict[str, Unplaced | None] = {entry.name: entry for entry in waiting}
    for change in reversed(changes):
        slices |= change.before
        queue |= change.waiting
        for name, request in change.terms.items():
            if placed := slices.get(name):
                slices[name] = replace(placed, request=request)
    return {name: s for name, s in slices.items() if s}, list(filter(None, queue.values()))


def _obstacles(occupancy: Occupancy, placed: Slice, today: Slice | None) -> Iterator[Problem]:
    if not (pod := occupancy.fleet.pod(placed.pod)):
        causes = [f"pod {placed.pod} is no longer in the fleet"]
    elif gone := [cube for cube in placed.held if not pod.cube(cube)]:
        causes = [f"{pod.name}/{cube} is no longer in the fleet" for cube in gone]
    elif (why := standing_exclusion(placed.request, pod)) in (
        Exclusion.GENERATION,
        Exclusion.MANAGED,
    ):
        causes = [f"{pod.name} is now {why.said_of(pod)}"] if why else []
    else:
        causes = list(diagnose(pod, occupancy.ours, on_its_block(pod, placed)).lost.values())
        shut = () if today and today.spot == placed.spot else occupancy.spaces[pod.name].shut
        causes += [f"{pod.name}/{cube} is in maintenance" for cube in placed.held if cube in shut]
    if causes:
        message = (
            f"{owned(placed.name, placed.request.owner)} cannot go back to its old cubes: "
            f"{listed(causes, 3)}; mend that, or choose a later change with --to"
        )
        yield Problem("cannot-roll-back", message, slice=placed.name)


def _form(placed: Slice) -> object:
    return placed.shape, placed.wiring
